import type { View } from "@/results/view";

import { ClusterStability, GeneStability } from "./marks";
import { Trust } from "./Trust";

export const view: View = {
  id: "trust",
  label: "Trust",
  order: 50,
  Component: Trust,
  appliesTo: (analysis) => !analysis.no_change,
  ClusterExtra: ClusterStability,
  GeneExtra: GeneStability,
};
