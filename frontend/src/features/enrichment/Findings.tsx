import { Alert, Anchor, Box, Button, Text } from "@mantine/core";
import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { api, client, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent, formatPValue, plural } from "@/components/format";
import { Section } from "@/components/Section";
import { EmptyState, ErrorState, Loaded } from "@/components/States";
import { ClusterLabel } from "@/results/ClusterLabel";
import { ClusterSelect } from "@/results/ClusterSelect";
import { useFit, useSubclusters } from "@/results/fit";
import { useSelection } from "@/results/selection";

import type { useGeneSets } from "./choice";

const ENRICHMENT = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/enrichment";
/** With a smaller share of its ids in the upload, a collection may be the wrong one. */
const POOR_MATCH = 0.5;

type Finding = Schemas["Finding"];
type Dot = Pick<Finding, "cluster" | "set"> & { subcluster?: string };

export function Findings({ test }: { test: NonNullable<ReturnType<typeof useGeneSets>["test"]> }) {
  const { params, url, score } = useFit();
  const { cluster, subcluster, select } = useSelection();
  const asking = (more: object) => ({ ...params, query: { ...params.query, ...test, ...more } });
  const query = api.useQuery(
    "get",
    ENRICHMENT,
    { params: asking({ cluster, subcluster }) },
    { placeholderData: keepPreviousData, staleTime: Infinity },
  );
  const open = useMutation({
    mutationFn: (dot: Dot) =>
      client.GET(`${ENRICHMENT}/genes`, {
        params: { ...params, query: { ...params.query, ...test, ...dot } },
      }),
    onSuccess: ({ data }, dot) =>
      select({
        view: "genes",
        cluster: dot.cluster,
        subcluster: dot.subcluster,
        genes: data?.genes,
      }),
  });
  const nParts = useSubclusters().data?.subclusters.length;
  const nColumns = (test.subclusters && nParts) || score.n_clusters;
  const isCrowded = nColumns > 8;
  return (
    <Loaded query={query}>
      {(report) => (
        <>
          {open.error && <ErrorState error={open.error} />}
          {report.n_ids_matched < POOR_MATCH * report.n_ids && (
            <Alert color="yellow">
              Only {formatNumber(report.n_ids_matched)} of this collection's{" "}
              {plural(report.n_ids, "id")} are in the upload, and the test sees no others. Check
              that it suits this organism and this kind of id.
            </Alert>
          )}
          <Section
            title="What the clusters mean"
            description={`${formatPercent(report.n_ids_matched / report.n_ids, 1)} of the collection's ${plural(report.n_ids, "id")} are in this upload, and ${formatPercent(report.n_clustered_annotated / report.n_clustered)} of the clustered genes are in a set. ${report.method} (Benjamini–Hochberg).`}
          >
            {report.n_findings > 0 ? (
              <Box maw={560 + 56 * nColumns}>
                <Figure
                  url={url("figures/enrichment", { ...test, per_cluster: isCrowded ? 3 : 5 })}
                  label="Gene sets over-represented in each cluster"
                  onClick={({ customdata }) => {
                    if (!customdata) return;
                    const [number, set, part] = customdata as unknown as [number, string, string?];
                    open.mutate({ cluster: number, set, subcluster: part });
                  }}
                />
                <Text size="xs" c="dimmed">
                  Each cluster's {isCrowded ? "three" : "five"} best sets. Click a dot to open its
                  genes.
                </Text>
              </Box>
            ) : (
              <EmptyState title="No set is over-represented in any cluster">
                None passes a false discovery rate of {formatPercent(test.fdr)}.
              </EmptyState>
            )}
          </Section>
          <Section
            title="Findings"
            description={`Listed: ${formatNumber(report.findings.length)} of ${formatNumber(report.n_findings)}. The download has every set that shares a gene with a cluster.`}
            actions={
              <>
                <ClusterSelect withSubclusters={test.subclusters} />
                <Button
                  component="a"
                  href={url("files/enrichment.tsv", test)}
                  download
                  variant="default"
                  size="xs"
                  leftSection={<Download />}
                >
                  Download TSV
                </Button>
              </>
            }
          >
            {report.findings.length > 0 && (
              <DataTable
                label="Findings"
                columns={columns(open.mutate)}
                rows={report.findings}
                maxHeight={560}
              />
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}

function columns(open: (dot: Dot) => void): Column<Finding>[] {
  const numbers = (
    header: string,
    key: "set_size" | "expected" | "fold_enrichment" | "p_value" | "q_value",
    format: (value: number) => string,
  ): Column<Finding> => ({
    header,
    numeric: true,
    width: 84,
    sortBy: (row) => row[key],
    cell: (row) => format(row[key]),
  });
  return [
    {
      header: "Cluster",
      width: 90,
      sortBy: ({ cluster }) => cluster,
      cell: ({ cluster, subcluster }) => (
        <Box maw={160}>
          <ClusterLabel cluster={cluster} subcluster={subcluster} />
        </Box>
      ),
    },
    {
      header: "Set",
      sortBy: ({ name }) => name,
      cell: ({ name, set }) => (
        <span style={{ overflowWrap: "anywhere" }}>
          {name}{" "}
          <Text span size="xs" c="dimmed">
            {set !== name && set}
          </Text>
        </span>
      ),
    },
    {
      header: "Genes",
      numeric: true,
      sortBy: ({ n_genes }) => n_genes,
      cell: ({ cluster, subcluster, set, name, n_genes }) => (
        <Anchor
          component="button"
          aria-label={`Open ${plural(n_genes, "gene")} of ${name} in cluster ${subcluster ?? cluster}`}
          onClick={() => open({ cluster, set, subcluster: subcluster ?? undefined })}
        >
          {formatNumber(n_genes)}
        </Anchor>
      ),
    },
    numbers("Expected", "expected", (value) => formatNumber(value, 1)),
    numbers("Set size", "set_size", formatNumber),
    numbers("Fold", "fold_enrichment", (value) => formatNumber(value, 1)),
    numbers("p", "p_value", formatPValue),
    numbers("q", "q_value", formatPValue),
  ];
}
