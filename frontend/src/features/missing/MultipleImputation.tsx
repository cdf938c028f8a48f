import { Anchor, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { Link } from "react-router";

import { api, client, type Schemas } from "@/api/client";
import { whileStudying } from "@/api/polling";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent } from "@/components/format";
import { Section } from "@/components/Section";
import { StudySection } from "@/components/StudySection";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

const ROUTE = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/multiple-imputation";
const TITLE = "Do the clusters depend on the missing cells?";

type Cluster = Schemas["ClusterKeeping"];
type Gene = Schemas["GeneKeeping"];

function numbers<Row>(
  header: string,
  value: (row: Row) => number,
  format: (value: number) => string = formatNumber,
): Column<Row> {
  return { header, numeric: true, sortBy: value, cell: (row) => format(value(row)) };
}

const CLUSTER: Column<{ cluster: number }> = {
  header: "Cluster",
  sortBy: (row) => row.cluster,
  cell: (row) => <ClusterLabel cluster={row.cluster} />,
};

const CLUSTER_COLUMNS: Column<Cluster>[] = [
  CLUSTER,
  numbers("Genes", (row) => row.n_genes),
  numbers("With gaps", (row) => row.n_incomplete),
  numbers("Kept, of those", (row) => row.kept, formatPercent),
  numbers("Kept in under 90%", (row) => row.n_insecure),
];

export function MultipleImputation() {
  const { analysis, params, url } = useFit();
  const { select } = useSelection();
  const query = api.useQuery("get", ROUTE, { params }, whileStudying);
  const report = query.data;
  if (report?.obstacle) return <Section title={TITLE} description={report.obstacle} />;
  return (
    <Stack gap="sm">
      <StudySection
        title={TITLE}
        description={`Multiple imputation: the missing cells are drawn ${report?.n_draws ?? "several"} times from the fitted model, and each completed matrix is clustered again. A gene that changes cluster might have done so had those cells been measured.`}
        verb="Draw and refit"
        query={query}
        start={() => client.POST(ROUTE, { params })}
        isPossible={analysis.status === "done"}
      >
        <Group justify="space-between" mb="xs">
          <Text role="status">{report?.summary}</Text>
          <Button
            component="a"
            href={url("multiple-imputation/genes.tsv")}
            download
            variant="default"
            size="xs"
            leftSection={<Download />}
          >
            Table of all genes
          </Button>
        </Group>
        <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
          <Figure
            url={url("multiple-imputation/figures/kept")}
            label="How often genes keep their cluster"
            onClick={({ x }) => select({ view: "genes", cluster: Number(x) })}
          />
          <DataTable
            label="Clusters under multiple imputation"
            columns={CLUSTER_COLUMNS}
            rows={report?.clusters ?? []}
            maxHeight={340}
          />
        </SimpleGrid>
      </StudySection>
      {!!report?.least_secure.length && <LeastSecure genes={report.least_secure} />}
    </Stack>
  );
}

function LeastSecure({ genes }: { genes: Gene[] }) {
  const { linkTo } = useSelection();
  const columns: Column<Gene>[] = [
    {
      header: "Gene",
      sortBy: (gene) => gene.gene,
      cell: (gene) => (
        <Anchor component={Link} to={linkTo({ gene: gene.row })}>
          {gene.gene}
        </Anchor>
      ),
    },
    CLUSTER,
    {
      header: "Most often moves to",
      cell: (gene) => (gene.moves_to ? <ClusterLabel cluster={gene.moves_to} /> : "–"),
    },
    numbers("Missing cells", (gene) => gene.n_missing),
    numbers("Kept its cluster", (gene) => gene.kept, formatPercent),
  ];
  return (
    <Section
      title="The least secure genes"
      description="Up to 200 of those that kept their cluster in under 90% of the draws. A gene without gaps can be here too, if it lies on a boundary that the draws move."
    >
      <DataTable label="Least secure genes" columns={columns} rows={genes} maxHeight={420} />
    </Section>
  );
}
