import { Anchor, Badge, Button, Checkbox, Group, List, Stack, Text } from "@mantine/core";
import { Merge, Split } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { formatNumber, formatPercent } from "@/components/format";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useClusters, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { StabilityScore } from "./marks";
import { useEdit, useStability } from "./queries";

type Cluster = Schemas["Cluster"];

export function Editor() {
  const { score } = useFit();
  const selected = useSelection().cluster;
  const clusters = useClusters();
  const stabilities = useStability().data?.clusters ?? [];
  const edit = useEdit();
  const [ticked, setTicked] = useState<number[]>([]);
  const button = { variant: "default", size: "xs" };

  const columns: Column<Cluster>[] = [
    {
      header: "Cluster",
      width: 200,
      sortBy: ({ cluster }) => cluster,
      cell: ({ cluster }) => (
        <Group gap="xs" wrap="nowrap" maw={200}>
          <Checkbox
            size="xs"
            aria-label={`Cluster ${cluster}`}
            checked={ticked.includes(cluster)}
            onChange={({ currentTarget: { checked } }) =>
              setTicked(checked ? [...ticked, cluster] : ticked.filter((one) => one !== cluster))
            }
          />
          <ClusterLabel cluster={cluster} />
        </Group>
      ),
    },
    {
      header: "Genes",
      numeric: true,
      sortBy: ({ n_genes }) => n_genes,
      cell: ({ n_genes }) => formatNumber(n_genes),
    },
    { header: "Course", cell: ({ description }) => description },
    ...(stabilities.length > 1 ? stabilityColumns(stabilities) : []),
    ...(score.near_copies.length > 0 ? [copiesColumn(score.near_copies)] : []),
  ];
  return (
    <Section
      title="Merge or split"
      description="Tick clusters to merge them, or one to split it in two. That makes a new version, which records the edit; this one stays as it is."
      actions={
        <>
          <Button
            {...button}
            leftSection={<Merge />}
            disabled={edit.disabled || ticked.length < 2}
            onClick={() => edit.make({ merge: ticked })}
          >
            Merge
          </Button>
          <Button
            {...button}
            leftSection={<Split />}
            disabled={edit.disabled || ticked.length !== 1}
            onClick={() => edit.make({ split: ticked[0] })}
          >
            Split
          </Button>
        </>
      }
    >
      <Stack gap="sm">
        {edit.error && <ErrorState error={edit.error} />}
        <Loaded query={clusters}>
          {(overview) => (
            <DataTable
              label="Clusters"
              columns={columns}
              rows={overview.clusters}
              isSelected={({ cluster }) => cluster === selected}
            />
          )}
        </Loaded>
        <Versions />
      </Stack>
    </Section>
  );
}

function stabilityColumns(stabilities: Schemas["ClusterStability"][]): Column<Cluster>[] {
  const of = ({ cluster }: Cluster) => stabilities[cluster - 1]!;
  return [
    {
      header: "Stability",
      width: 160,
      sortBy: (row) => of(row).stability,
      cell: (row) => <StabilityScore of={of(row)} />,
    },
    {
      header: "Core genes",
      numeric: true,
      width: 110,
      sortBy: (row) => of(row).n_core,
      cell: (row) => formatNumber(of(row).n_core),
    },
    {
      header: "Refits mix it with",
      width: 200,
      cell: (row) =>
        of(row).mixes_with &&
        `${of(row).mixes_with} (${formatPercent(of(row).mixing)} of gene pairs)`,
    },
  ];
}

function copiesColumn(pairs: number[][]): Column<Cluster> {
  return {
    header: "Near copy of",
    width: 130,
    cell: ({ cluster }) => (
      <Group gap={4}>
        {pairs
          .filter((pair) => pair.includes(cluster))
          .map((pair) => pair.find((other) => other !== cluster))
          .map((other) => (
            <Badge key={other} color="yellow">
              cluster {other}
            </Badge>
          ))}
      </Group>
    ),
  };
}

function Versions() {
  const params = { query: { parent_id: useFit().analysis.id } };
  const children = api.useQuery("get", "/api/v1/analyses", { params }).data?.analyses ?? [];
  if (children.length === 0) return null;
  return (
    <div>
      <Text fw={600}>Made from this analysis</Text>
      <List size="sm">
        {children.map(({ id, title }) => (
          <List.Item key={id}>
            <Anchor component={Link} to={`/analyses/${id}`} style={{ overflowWrap: "anywhere" }}>
              {title}
            </Anchor>
          </List.Item>
        ))}
      </List>
    </div>
  );
}
