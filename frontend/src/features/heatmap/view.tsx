import type { View } from "@/results/view";

import { Heatmap } from "./Heatmap";

export const view: View = { id: "heatmap", label: "Heatmap", order: 40, Component: Heatmap };
