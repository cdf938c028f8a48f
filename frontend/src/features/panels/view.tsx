import type { View } from "@/results/view";

import { Panels } from "./Panels";

export const view: View = { id: "panels", label: "Panels", order: 10, Component: Panels };
