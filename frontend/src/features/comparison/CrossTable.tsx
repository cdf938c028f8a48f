import { Anchor, Box, Button, Grid, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { client, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent, plural } from "@/components/format";
import { Section } from "@/components/Section";
import { ErrorState } from "@/components/States";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { FIT, useReference } from "./reference";

interface Cell {
  name: string;
  cluster: number;
  count: number;
  share: number;
}

function Index({ label, value }: { label: string; value: string }) {
  return (
    <Box role="group" aria-label={label}>
      <Text fz={22} fw={600} lh={1.2}>
        {value}
      </Text>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
    </Box>
  );
}

export function CrossTable({ table }: { table: Schemas["CrossTable"] }) {
  const { url } = useFit();
  const { reference, params } = useReference();
  const { select } = useSelection();
  const open = useMutation({
    mutationFn: ({ name, cluster }: Cell) =>
      client.GET(`${FIT}/cross-table/genes`, {
        params: { ...params, query: { ...params.query, class_name: name, cluster } },
      }),
    onSuccess: ({ data }, { cluster }) => select({ view: "genes", cluster, genes: data }),
  });
  const cells = table.counts.map((row, y) => {
    const total = row.reduce((sum, count) => sum + count);
    return row.map((count, x) => ({
      name: table.classes[y]!,
      cluster: table.clusters[x]!,
      count,
      share: count / total,
    }));
  });
  const columns: Column<Cell>[] = [
    {
      header: "Class",
      sortBy: ({ name }) => name,
      cell: ({ name }) => <Text truncate>{name}</Text>,
    },
    {
      header: "In cluster",
      sortBy: ({ cluster }) => cluster,
      cell: ({ cluster }) => <ClusterLabel cluster={cluster} />,
    },
    {
      header: "Genes",
      numeric: true,
      width: 70,
      sortBy: ({ count }) => count,
      cell: (cell) => (
        <Anchor
          component="button"
          aria-label={`Open ${plural(cell.count, "gene")} of ${cell.name} in cluster ${cell.cluster}`}
          onClick={() => open.mutate(cell)}
        >
          {formatNumber(cell.count)}
        </Anchor>
      ),
    },
    {
      header: "Of the class",
      numeric: true,
      width: 95,
      sortBy: ({ share }) => share,
      cell: ({ share }) => formatPercent(share),
    },
  ];
  const filled = cells.flat().filter(({ count }) => count > 0);
  return (
    <Section
      title="How far they agree"
      description="The Rand index is the share of pairs of genes that both put together or both keep apart. Adjusted, it is 0 for chance and 1 for the same groups. Click a cell to open its genes."
      actions={
        <Button
          component="a"
          href={url("cross-table.tsv", reference)}
          variant="default"
          size="xs"
          leftSection={<Download />}
        >
          Cross-table
        </Button>
      }
    >
      <Group gap={40} mb="xs">
        <Index label="adjusted Rand index (ARI)" value={formatNumber(table.ari, 3)} />
        <Index label="Rand index" value={formatNumber(table.rand, 3)} />
        <Index label="genes compared" value={formatNumber(table.n_genes)} />
        <Box flex="1 1 300px" miw={0} style={{ overflowWrap: "anywhere" }}>
          {table.notes.map((note) => (
            <Text key={note} size="xs" c="gray.7">
              {note}
            </Text>
          ))}
        </Box>
      </Group>
      {open.error && <ErrorState error={open.error} />}
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Figure
            url={url("figures/cross-table", reference)}
            label="Genes of each class in each cluster"
            onClick={({ x, y }) => {
              const cell = cells[Number(y)]?.[Number(x)];
              if (cell?.count) open.mutate(cell);
            }}
          />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <DataTable
            label="Largest overlaps"
            columns={columns}
            rows={filled.toSorted((a, b) => b.count - a.count).slice(0, 300)}
            maxHeight={Math.max(300, 60 + 24 * cells.length)}
            fixed
          />
        </Grid.Col>
      </Grid>
    </Section>
  );
}
