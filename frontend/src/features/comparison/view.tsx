import type { View } from "@/results/view";

import { Compare } from "./Compare";

export const view: View = { id: "compare", label: "Compare", order: 55, Component: Compare };
