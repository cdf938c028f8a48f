import type { View } from "@/results/view";

import { Transforms } from "./Transforms";

export const view: View = {
  id: "transforms",
  label: "Transforms",
  order: 58,
  Component: Transforms,
  appliesTo: (analysis) => analysis.capabilities.includes("transforms"),
};
