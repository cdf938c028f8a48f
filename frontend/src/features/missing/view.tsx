import type { View } from "@/results/view";

import { MultipleImputation } from "./MultipleImputation";

export const view: View = {
  id: "missing",
  label: "Missing cells",
  order: 75,
  Component: MultipleImputation,
  appliesTo: (analysis) => Boolean(analysis.n_missing),
};
