import { Text } from "@mantine/core";

import { formatPercent } from "@/components/format";
import { POSTERIOR_OR_STABILITY } from "@/features/stability/marks";
import { CORE, useHasCore } from "@/results/core";
import { useOption } from "@/shell/address";

import type { GeneQuery } from "./queries";

const SHOWN = {
  all: "All",
  clustered: "Clustered",
  core: "Core only",
  "set-aside": "Set aside",
  misfit: "Fit no cluster",
};
const { core: _, ...WITHOUT_CORE } = SHOWN;

/** The choice of which genes to show, and the filter that it stands for. */
export function useShown() {
  const options = useHasCore() ? SHOWN : WITHOUT_CORE;
  const [value, onChange] = useOption<keyof typeof SHOWN>("show", "all", options);
  const filter: GeneQuery = value === "core" ? { min_stability: CORE } : { show: value };
  return { choice: { options, value, onChange }, filter };
}

export function CoreNote() {
  if (!useHasCore()) return null;
  return (
    <Text size="xs" c="dimmed">
      {POSTERIOR_OR_STABILITY} Core genes return to their cluster in at least {formatPercent(CORE)}{" "}
      of refits.
    </Text>
  );
}
