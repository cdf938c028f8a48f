import type { View } from "@/results/view";

import { Enrichment } from "./Enrichment";

export const view: View = {
  id: "enrichment",
  label: "Enrichment",
  order: 45,
  Component: Enrichment,
  appliesTo: (analysis) => !analysis.no_change,
};
