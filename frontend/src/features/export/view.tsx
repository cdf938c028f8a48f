import type { View } from "@/results/view";

import { Export } from "./Export";

export const view: View = { id: "take-away", label: "Take away", order: 90, Component: Export };
