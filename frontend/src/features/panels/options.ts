import type { Schemas } from "@/api/client";
import { CORE, useCore } from "@/results/core";
import { useOption } from "@/shell/address";

export const SPACINGS = { real: "Real", log: "Log", even: "Even" };
export const STYLES = { lines: "Lines", ribbons: "Ribbons" };
export const ARRANGEMENTS = { overlaid: "Overlaid", apart: "Side by side" };

export type ScaleName = Schemas["ScaleOnOffer"]["name"];

/** Short labels for the scales that an analysis offers. */
export function scaleLabels({ scales }: Schemas["Clusters"]): Partial<Record<ScaleName, string>> {
  const short = (title: string) =>
    ({ "scaled shape": "Shape", "log2 fold change": "Fold change", "normalised count": "Counts" })[
      title
    ] ?? title.charAt(0).toUpperCase() + title.slice(1);
  return Object.fromEntries(scales.map(({ name, title }) => [name, short(title)]));
}

export function useSpacing() {
  return useOption("time", "real", SPACINGS);
}

/** How the panels are drawn, from the address. */
export function usePanelOptions(overview: Schemas["Clusters"]) {
  const [scale, setScale] = useOption("scale", overview.scales[0]!.name, scaleLabels(overview));
  const [spacing, setSpacing] = useSpacing();
  const [style, setStyle] = useOption("draw", "lines", STYLES);
  const usual = overview.conditions.length > 2 ? "apart" : "overlaid";
  const [conditions, setConditions] = useOption("conditions", usual, ARRANGEMENTS);
  const [replicates, setReplicates] = useOption("replicates", "hidden");
  const [posterior, setPosterior] = useOption("posterior", "0");
  const [core] = useCore();
  const min_posterior = Math.min(1, Math.max(0, Number(posterior) || 0));
  return {
    options: {
      scale,
      spacing,
      style,
      conditions,
      replicates: replicates === "shown",
      min_posterior,
      min_stability: core ? CORE : 0,
    },
    setScale,
    setSpacing,
    setStyle,
    setConditions,
    showReplicates: (shown: boolean) => setReplicates(shown ? "shown" : "hidden"),
    setPosterior,
  };
}
