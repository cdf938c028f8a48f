import { useOption } from "@/shell/address";

import { hasStability, useFit } from "./fit";

/** The stability from which a gene is one of its cluster's core. */
export const CORE = 0.9;

/** Whether stability tells the genes apart, as it cannot with one cluster. */
export function useHasCore(): boolean {
  const { score } = useFit();
  return hasStability(score) && score.n_clusters > 1;
}

/** Whether the panels and the tests of gene sets are to use the core genes alone. */
export function useCore() {
  const [core, setCore] = useOption("core", "no");
  const isKnown = useHasCore();
  return [isKnown && core === "only", (only: boolean) => setCore(only ? "only" : "no")] as const;
}
