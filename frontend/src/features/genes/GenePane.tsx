import { Alert, Box, CloseButton, Group, Paper, Progress, Stack, Text, Title } from "@mantine/core";
import { usePrefetchQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode, useDeferredValue, useEffect, useRef } from "react";

import type { Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { figureQuery } from "@/components/figures";
import { formatNumber, formatPValue } from "@/components/format";
import { Loaded } from "@/components/States";
import { useSpacing } from "@/features/panels/options";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useClusters, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { GeneLink } from "./GeneTable";
import { type Gene, useGene } from "./queries";
import { useResponseFacts } from "./responses";

const SIMILAR: Column<Schemas["SimilarGene"]>[] = [
  {
    header: "Gene",
    width: "45%",
    cell: ({ gene }) => <GeneLink gene={gene} text={gene.symbol || gene.gene} />,
  },
  { header: "Cluster", cell: ({ gene }) => <ClusterLabel cluster={gene.cluster ?? 0} /> },
  { header: "Correlation", numeric: true, cell: (other) => formatNumber(other.correlation, 3) },
];

const MEASUREMENTS: Column<Schemas["Measurement"]>[] = [
  { header: "Sample", width: "50%", cell: (one) => one.sample },
  { header: "Time", numeric: true, cell: (one) => one.time && Number(one.time.toPrecision(4)) },
  {
    header: "Value",
    numeric: true,
    cell: ({ value, imputed }) =>
      value === null ? "missing" : value.toLocaleString("en-US") + (imputed ? " (imputed)" : ""),
  },
];

/** The selected gene, beside whichever view is open. */
export function GenePane({ row }: { row: number }) {
  const { select } = useSelection();
  const query = useGene(row);
  const gene = query.data?.gene;
  usePrefetchQuery(figureQuery(useFigureUrl(row)));
  const pane = useRef<HTMLDivElement>(null);
  const close = () => select({ gene: undefined });

  // The keyboard follows the gene here, and goes back afterwards.
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    pane.current?.focus({ preventScroll: true });
    pane.current?.scrollTo(0, 0);
    return () => opener?.focus({ preventScroll: true });
  }, [row]);

  return (
    <Paper
      component="aside"
      aria-label="Selected gene"
      ref={pane}
      tabIndex={-1}
      onKeyDown={(event) => {
        // Not for a dialog opened from here, whose keys bubble through React but not the page.
        if (event.key === "Escape" && pane.current?.contains(event.target as Node)) close();
      }}
      withBorder
      p="md"
      w="clamp(340px, 33%, 480px)"
      pos="sticky"
      top={12}
      mah="calc(100vh - 24px)"
      style={{ overflowY: "auto", outline: "none" }}
    >
      <Group justify="space-between" align="start" wrap="nowrap" mb="xs">
        <Box miw={0}>
          <Title order={2}>{gene ? gene.symbol || gene.gene : "Gene"}</Title>
          {gene?.symbol && <Text c="dimmed">{gene.gene}</Text>}
        </Box>
        <CloseButton aria-label="Close the gene" onClick={close} />
      </Group>
      <Loaded query={query} height={500}>
        {(detail) => <Detail detail={detail} />}
      </Loaded>
    </Paper>
  );
}

function useFigureUrl(row: number): string {
  const [spacing] = useSpacing();
  return useFit().url(`figures/genes/${row}`, { spacing });
}

function Detail({ detail }: { detail: Schemas["GeneDetail"] }) {
  const { gene, reason, similar, measurements } = detail;
  const { views } = useFit();
  const figureUrl = useFigureUrl(gene.row);
  const showsTables = useDeferredValue(true, false); // the figure above them comes first
  const summary = useClusters().data?.clusters[(gene.cluster ?? 0) - 1];
  const facts = {
    ...(gene.correlation !== null && {
      "Correlation with the curve": formatNumber(gene.correlation, 2),
    }),
    ...(gene.q_value !== null && { "q-value of change": formatPValue(gene.q_value) }),
    ...useResponseFacts(gene),
    ...detail.annotations,
  };
  return (
    <Stack gap="sm">
      {summary && (
        <Box>
          <Group gap={6} wrap="nowrap" fw={600}>
            Cluster <ClusterLabel cluster={summary.cluster} />
          </Group>
          <Text size="xs">{summary.description}</Text>
        </Box>
      )}
      {detail.description && (
        <Box>
          <Text fw={600}>This gene</Text>
          <Text size="xs">{detail.description}</Text>
        </Box>
      )}
      {reason && (
        <Alert color={gene.cluster ? "yellow" : "gray"} title={verdictOn(gene)} p="xs">
          {reason}
        </Alert>
      )}
      <Box>
        <Figure url={figureUrl} label={`Gene ${gene.gene}`} height={270} />
        <Text size="xs" c="dimmed">
          Points are samples{measurements.some((one) => one.imputed) && ", open where imputed"}.
          {summary && " The line is the cluster's curve."}
        </Text>
      </Box>
      {gene.posteriors && <Posteriors posteriors={gene.posteriors} />}
      {summary &&
        views.map(({ id, GeneExtra }) => GeneExtra && <GeneExtra key={id} row={gene.row} />)}
      <Box component="dl" m={0} display="grid" style={{ grid: "auto / 1fr 1fr", gap: "2px 12px" }}>
        {Object.entries(facts).map(([name, value]) => (
          <Fragment key={name}>
            <Box component="dt" c="dimmed" miw={0}>
              {name}
            </Box>
            <Box component="dd" m={0} miw={0}>
              {value}
            </Box>
          </Fragment>
        ))}
      </Box>
      {showsTables && similar.length > 0 && (
        <Part title="Genes most like it">
          <DataTable label="Genes most like it" columns={SIMILAR} rows={similar} fixed />
        </Part>
      )}
      {showsTables && (
        <Part title="Its values">
          <DataTable
            label="Its values"
            columns={MEASUREMENTS}
            rows={measurements}
            maxHeight={240}
            fixed
          />
        </Part>
      )}
    </Stack>
  );
}

function verdictOn({ cluster, status, fits_no_cluster }: Gene): string {
  if (cluster === null) return `Set aside: ${status}`;
  if (cluster === 0) return "Unassigned";
  return fits_no_cluster ? "Fits no cluster" : `Take care: ${status}`;
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Box>
      <Title order={3} mb={4}>
        {title}
      </Title>
      {children}
    </Box>
  );
}

function Posteriors({ posteriors }: { posteriors: number[] }) {
  const clusters = useClusters().data?.clusters;
  const notable = [...posteriors.entries()]
    .filter(([, posterior]) => posterior >= 0.001)
    .toSorted((a, b) => b[1] - a[1]);
  return (
    <Part title="Posteriors">
      {notable.map(([index, posterior]) => (
        <Group key={index} gap="xs" wrap="nowrap">
          <Box w="35%">
            <ClusterLabel cluster={index + 1} />
          </Box>
          <Progress value={100 * posterior} color={clusters?.[index]?.color} flex={1} aria-hidden />
          <Text>{formatNumber(posterior, 3)}</Text>
        </Group>
      ))}
      {notable.length < posteriors.length && (
        <Text size="xs" c="dimmed">
          Under 0.001 for every other cluster.
        </Text>
      )}
    </Part>
  );
}
