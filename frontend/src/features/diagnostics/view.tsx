import type { View } from "@/results/view";

import { Diagnostics } from "./Diagnostics";

export const view: View = {
  id: "diagnostics",
  label: "Diagnostics",
  order: 60,
  Component: Diagnostics,
};
