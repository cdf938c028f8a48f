import { Anchor, Badge, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { formatNumber, formatPValue } from "@/components/format";
import { Section } from "@/components/Section";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useClusters } from "@/results/fit";
import { useSelection } from "@/results/selection";

type Contrast = Schemas["ClusterContrast"];

const COLORS: Record<string, string> = { same: "teal", unclear: "gray" };

export function Verdicts({ summary }: { summary: Schemas["ConditionsSummary"] }) {
  const { contrasts, reference, delay_unit } = summary;
  const clusters = useClusters().data?.clusters;
  const { linkTo } = useSelection();
  const isTested = contrasts.some(({ verdict }) => verdict !== null);
  const verdict: Column<Contrast> = {
    header: "Verdict",
    width: 110,
    cell: (row) =>
      row.verdict && <Badge color={COLORS[row.verdict] ?? "orange"}>{row.verdict}</Badge>,
  };
  const q: Column<Contrast> = {
    header: "q-value",
    numeric: true,
    cell: (row) => <span style={{ whiteSpace: "nowrap" }}>{formatPValue(row.q_value)}</span>,
  };
  const columns: Column<Contrast>[] = [
    { header: "Cluster", cell: ({ cluster }) => <ClusterLabel cluster={cluster} /> },
    {
      header: "Genes",
      numeric: true,
      cell: ({ cluster }) => (
        <Anchor
          component={Link}
          to={linkTo({ view: "genes", cluster })}
          style={{ whiteSpace: "nowrap" }}
        >
          {formatNumber(clusters?.[cluster - 1]?.n_genes)}
        </Anchor>
      ),
    },
    { header: "Condition", cell: ({ condition }) => condition },
    ...(isTested ? [verdict] : []),
    {
      header: "Size ratio",
      numeric: true,
      cell: (row) => estimate(row.size_ratio, row.size_ratio_lower, row.size_ratio_upper, 2),
    },
    {
      header: `Delay (${delay_unit})`,
      numeric: true,
      cell: (row) => estimate(row.delay, row.delay_lower, row.delay_upper, decimalsOf(contrasts)),
    },
    ...(isTested ? [q] : []),
  ];
  return (
    <Section
      title="Clusters"
      description={
        `A size ratio of 0.5 is half the response of ${reference}, on the log scale, and a positive delay is later than ${reference}.` +
        (isTested
          ? " Brackets hold 95% intervals. “Same” rules out a large difference, and “unclear” means that the samples cannot tell."
          : "")
      }
    >
      <DataTable label="Clusters against the reference" columns={columns} rows={contrasts} />
    </Section>
  );
}

/** Delays may be in minutes or in days. */
function decimalsOf(contrasts: Contrast[]): number {
  const longest = Math.max(...contrasts.map((row) => Math.abs(row.delay_upper ?? row.delay ?? 0)));
  return longest >= 3 ? 1 : 2;
}

function estimate(value: number | null, lower: number | null, upper: number | null, n: number) {
  return (
    <span style={{ whiteSpace: "nowrap" }}>
      {formatNumber(value, n)}
      {lower !== null && upper !== null && (
        <Text span inherit c="dimmed">
          {` (${formatNumber(lower, n)} to ${formatNumber(upper, n)})`}
        </Text>
      )}
    </span>
  );
}
