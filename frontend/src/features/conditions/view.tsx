import type { View } from "@/results/view";

import { Conditions } from "./Conditions";

export const view: View = {
  id: "conditions",
  label: "Conditions",
  order: 15,
  Component: Conditions,
  appliesTo: (analysis) => analysis.reference !== null,
};
