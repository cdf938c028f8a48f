import type { View } from "@/results/view";

import { TakeAway } from "./TakeAway";

export const view: View = { id: "take-away", label: "Take away", order: 90, Component: TakeAway };
