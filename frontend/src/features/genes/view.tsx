import type { View } from "@/results/view";

import { Genes } from "./Genes";

export const view: View = { id: "genes", label: "Genes", order: 30, Component: Genes };
