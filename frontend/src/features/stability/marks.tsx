import { Badge, Group, Text } from "@mantine/core";

import { api, type Schemas } from "@/api/client";
import { formatNumber, formatPercent } from "@/components/format";
import { useFit } from "@/results/fit";

import { FIT, useStability } from "./queries";

const COLORS = { stable: "teal", uncertain: "yellow", unstable: "orange" };

export function Verdict({ verdict }: Pick<Schemas["ClusterStability"], "verdict">) {
  return <Badge color={COLORS[verdict]}>{verdict}</Badge>;
}

export function ClusterStability({ cluster }: { cluster: number }) {
  const own = useStability().data?.clusters[cluster - 1];
  if (!own) return null;
  return (
    <Group gap={6}>
      <Text size="xs" c="dimmed">
        Stability {formatNumber(own.stability, 2)}
      </Text>
      <Verdict verdict={own.verdict} />
    </Group>
  );
}

export function GeneStability({ row }: { row: number }) {
  const { path, query } = useFit().params;
  const report = useStability().data;
  const share = api.useQuery(
    "get",
    `${FIT}/stability/genes/{row}`,
    { params: { path: { ...path, row }, query } },
    { enabled: report?.study?.status === "done" },
  ).data?.stability;
  if (share == null) return null;
  return (
    <Text>
      It came back in its cluster in {formatPercent(share)} of {report?.n_resamples} refits to
      resampled data.
    </Text>
  );
}
