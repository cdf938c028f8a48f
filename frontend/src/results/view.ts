import type { ComponentType } from "react";

import type { Analysis } from "./fit";

/** A tab of the results. A feature adds one by exporting `view` from its view.tsx. */
export interface View {
  /** Its name in the address. */
  id: string;
  label: string;
  /** Its place among the tabs: Panels is 10. */
  order: number;
  Component: ComponentType;
  appliesTo?: (analysis: Analysis) => boolean;
  /** Shown at the foot of each cluster's panel. */
  ClusterExtra?: ComponentType<{ cluster: number }>;
  /** Shown under the posteriors of a gene that has a cluster. */
  GeneExtra?: ComponentType<{ row: number }>;
}
