import { useOption } from "@/shell/address";

import { hasStability, useFit } from "./fit";

/** The stability from which a gene is one of its cluster's core. */
export const CORE = 0.9;

/** Whether only core genes are wanted, which holds for the panels, gene lists and gene sets. */
export function useCore() {
  const [core, setCore] = useOption("core", "no");
  const isKnown = hasStability(useFit().score);
  return [isKnown && core === "only", (only: boolean) => setCore(only ? "only" : "no")] as const;
}
