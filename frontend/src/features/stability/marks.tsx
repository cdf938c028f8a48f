import { Badge, Box, Group, Text, Title } from "@mantine/core";

import { api, type Schemas } from "@/api/client";
import { formatNumber, formatPercent } from "@/components/format";
import { CORE } from "@/results/core";
import { useFit } from "@/results/fit";

import { FIT, useStability } from "./queries";

const COLORS = { stable: "teal", uncertain: "yellow", unstable: "orange" };

export const POSTERIOR_OR_STABILITY =
  "A posterior takes the clusters as given; stability allows for their moving in a repeat.";

export function StabilityScore({ of }: { of: Schemas["ClusterStability"] }) {
  return (
    <Group component="span" gap={6} wrap="nowrap">
      {formatNumber(of.stability, 2)}
      <Badge component="span" color={COLORS[of.verdict]}>
        {of.verdict}
      </Badge>
    </Group>
  );
}

/** Nothing where there is one cluster, which could not fail to come back. */
function useScores() {
  const report = useStability().data;
  return report && report.clusters.length > 1 ? report : undefined;
}

export function ClusterStability({ cluster }: { cluster: number }) {
  const own = useScores()?.clusters[cluster - 1];
  if (!own) return null;
  return (
    <Group gap="0 6px" fz="xs" c="dimmed">
      Stability <StabilityScore of={own} /> {formatNumber(own.n_core)} in the core
    </Group>
  );
}

export function GeneStability({ row }: { row: number }) {
  const { path, query } = useFit().params;
  const report = useScores();
  const share = api.useQuery(
    "get",
    `${FIT}/stability/genes/{row}`,
    { params: { path: { ...path, row }, query } },
    { enabled: report !== undefined },
  ).data?.stability;
  if (!report || share == null) return null;
  return (
    <Box>
      <Group gap={6} mb={4}>
        <Title order={3}>Stability {formatNumber(share, 2)}</Title>
        {share >= CORE && <Badge color="teal">core</Badge>}
      </Group>
      <Text>
        It came back to its cluster in {formatPercent(share)} of {report.n_resamples} refits.
      </Text>
      <Text size="xs" c="dimmed">
        {report.basis === "half of the genes"
          ? "They were to half of the genes, by Tempomix 0.1.0."
          : POSTERIOR_OR_STABILITY}
      </Text>
    </Box>
  );
}
