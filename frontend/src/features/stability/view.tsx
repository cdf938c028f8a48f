import type { View } from "@/results/view";

import { ClusterStability, GeneStability } from "./marks";
import { Stability } from "./Stability";

export const view: View = {
  id: "trust",
  label: "Trust",
  order: 50,
  Component: Stability,
  appliesTo: (analysis) => !analysis.no_change,
  ClusterExtra: ClusterStability,
  GeneExtra: GeneStability,
};
