import type { View } from "@/results/view";

import { Meaning } from "./Meaning";

export const view: View = {
  id: "enrichment",
  label: "Enrichment",
  order: 45,
  Component: Meaning,
  appliesTo: (analysis) => !analysis.no_change,
};
