import { Anchor, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Dialog } from "@/components/Dialog";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { CopyIds } from "@/features/genes/CopyIds";
import { useFit, useSubclusters } from "@/results/fit";
import { useSelection } from "@/results/selection";

type Subcluster = Schemas["Subcluster"];

/** How a cluster divides, in a few words that open its sub-clusters. */
export function Subclusters(props: { cluster: number; options: Schemas["PanelOptions"] }) {
  const { cluster, options } = props;
  const { url } = useFit();
  const [opened, { open, close }] = useDisclosure();
  const found = useSubclusters().data;
  if (!found) return null;
  const parts = found.subclusters.filter((part) => part.cluster === cluster);
  const sentence = found.sentences[cluster - 1];
  if (parts.length < 2)
    return (
      <Text size="xs" c="dimmed">
        {sentence}
      </Text>
    );
  const isContinuum = parts.every(({ kind }) => kind === "slice");
  return (
    <>
      <Text size="xs" c="dimmed">
        {isContinuum ? "A continuum. " : "A gap parts its genes. "}
        <Anchor component="button" inherit onClick={open}>
          Open sub-clusters {parts.map((part) => part.subcluster).join(", ")}
        </Anchor>
      </Text>
      {opened && (
        <Dialog title={`Sub-clusters of cluster ${cluster}`} size={900} onClose={close}>
          <Stack gap="xs">
            <Text>{sentence}</Text>
            <Figure
              url={url(`figures/subclusters/${cluster}`)}
              body={options}
              label={`Sub-clusters of cluster ${cluster}`}
            />
            <Text size="xs" c="dimmed">
              Bold: the median gene. Letters are in order of timing. Stability is the overlap to
              expect with a repeat of the experiment that is clustered and divided in the same way.
            </Text>
            <DataTable label="Sub-clusters" columns={columns(options)} rows={parts} />
          </Stack>
        </Dialog>
      )}
    </>
  );
}

function columns({ min_stability }: Schemas["PanelOptions"]): Column<Subcluster>[] {
  const numbers = (header: string, key: "stability" | "log2_fold_change" | "half_time") => ({
    header,
    numeric: true,
    cell: (part: Subcluster) => formatNumber(part[key], 2),
  });
  return [
    { header: "Sub-cluster", cell: (part) => part.subcluster },
    { header: "Genes", numeric: true, cell: (part) => <GenesLink part={part} /> },
    numbers("Stability", "stability"),
    numbers("Log2 fold change", "log2_fold_change"),
    numbers("Half time", "half_time"),
    {
      header: min_stability ? "Core ids" : "Ids",
      width: 80,
      cell: ({ subcluster }) => (
        <CopyIds
          filter={{ subcluster, min_stability }}
          label={`Copy the ids of sub-cluster ${subcluster}`}
          compact
        />
      ),
    },
  ];
}

function GenesLink({ part: { cluster, subcluster, n_genes } }: { part: Subcluster }) {
  return (
    <Anchor component={Link} to={useSelection().linkTo({ view: "genes", cluster, subcluster })}>
      {formatNumber(n_genes)}
    </Anchor>
  );
}
