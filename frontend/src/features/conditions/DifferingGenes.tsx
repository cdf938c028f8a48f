import { Button } from "@mantine/core";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { formatNumber, formatPValue, plural } from "@/components/format";
import { Section } from "@/components/Section";
import { NamedGeneLink } from "@/features/genes/NamedGenes";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useSelection } from "@/results/selection";
import { useTimes } from "@/results/times";
import { useAddress } from "@/shell/address";
import { useFit } from "@/results/fit";

type Gene = Schemas["DifferingGene"];

export function DifferingGenes({ summary }: { summary: Schemas["ConditionsSummary"] }) {
  const { genes, test, n_differing, reference, size_unit } = summary;
  const { analysis } = useFit();
  const { gene: selected } = useSelection();
  const { to } = useAddress();
  const times = useTimes();
  const q: Column<Gene> = {
    header: "q-value",
    numeric: true,
    cell: (gene) => formatPValue(gene.q_value),
  };
  const columns: Column<Gene>[] = [
    { header: "Gene", cell: (gene) => <NamedGeneLink gene={gene} /> },
    {
      header: "Cluster",
      cell: ({ cluster }) => (cluster ? <ClusterLabel cluster={cluster} /> : "–"),
    },
    {
      header: `Largest difference (${size_unit})`,
      numeric: true,
      cell: (gene) => formatNumber(gene.difference, 2),
    },
    { header: times.titled("At time"), numeric: true, cell: (gene) => times.format(gene.time) },
    { header: "In", cell: (gene) => gene.condition ?? "–" },
    ...(test ? [q] : []),
  ];
  // No earlier choice of genes may hide some of those that the headline counts.
  const cleared = { search: undefined, cluster: undefined, genes: undefined, show: undefined };
  const all = { ...cleared, differ: test, columns: "response", sort: test, descending: undefined };
  return (
    <Section
      title="Genes that differ most"
      description={
        test
          ? `In order of their test. The difference is from ${reference} at the same time.`
          : `The clustered genes that lie furthest from ${reference} at some time. None was tested.`
      }
      actions={
        n_differing !== null && (
          <Button
            component={Link}
            to={to(all, `/analyses/${analysis.id}/genes`)}
            variant="default"
            size="xs"
          >
            Show {plural(n_differing, "gene")} in the table
          </Button>
        )
      }
    >
      <DataTable
        label="Genes that differ most"
        columns={columns}
        rows={genes}
        isSelected={(gene) => gene.row === selected}
      />
    </Section>
  );
}
