import type { View } from "@/results/view";

import { Bic } from "./Bic";

export const view: View = { id: "bic", label: "BIC", order: 20, Component: Bic };
