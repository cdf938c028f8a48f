import { ActionIcon, Anchor, Box, Group, Paper, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Pencil } from "lucide-react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { Dialog } from "@/components/Dialog";
import { ExportButton } from "@/components/ExportButton";
import { Figure } from "@/components/Figure";
import { formatNumber, plural } from "@/components/format";
import { CopyIds } from "@/features/genes/CopyIds";
import { NamedGenes } from "@/features/genes/NamedGenes";
import { Swatch } from "@/results/ClusterLabel";
import { useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { RenameForm } from "./RenameForm";
import { Subclusters } from "./Subclusters";

interface Props {
  summary: Schemas["Cluster"];
  options: Schemas["PanelOptions"];
  height: number;
  farDown: boolean;
}

export function PanelCard({ summary, options, height, farDown }: Props) {
  const { cluster, name, note, color, description } = summary;
  const { url, views } = useFit();
  const { cluster: selected, select, linkTo } = useSelection();
  const [renaming, rename] = useDisclosure();
  const title = name ? `${cluster} · ${name}` : `Cluster ${cluster}`;
  const figure = {
    url: url(`figures/panels/${cluster}`),
    body: options,
    label: `Cluster ${cluster}`,
  };
  return (
    <Paper
      component="article"
      aria-label={`Cluster ${cluster}`}
      withBorder
      miw={0}
      maw={900}
      display="grid"
      // Rows are shared with the neighbours, so that the plots line up whatever stands above them.
      style={{
        gridRow: "span 3",
        gridTemplate: "subgrid / minmax(0, 1fr)",
        gap: 0,
        outline: selected === cluster ? `2px solid ${color}` : undefined,
      }}
    >
      <Box pl="sm" pr={6} pt={6}>
        <Group gap={0} wrap="nowrap">
          <Swatch color={color} />
          <Title order={2} fz="sm" ml={7} flex={1} lineClamp={1} title={title}>
            {title}
          </Title>
          <ActionIcon
            variant="subtle"
            color="gray.6"
            title="Rename or annotate"
            aria-label={`Rename or annotate cluster ${cluster}`}
            onClick={() => {
              select({ cluster });
              rename.open();
            }}
          >
            <Pencil />
          </ActionIcon>
          <CopyIds
            filter={{ cluster, min_stability: options.min_stability }}
            label={`Copy the ${options.min_stability ? "core " : ""}ids of cluster ${cluster}`}
            compact
          />
          <ExportButton {...figure} compact />
        </Group>
        <Text size="xs" c="dimmed">
          <Anchor component={Link} to={linkTo({ view: "genes", cluster })}>
            {plural(summary.n_genes, "gene")}
          </Anchor>
          {` · proportion ${formatNumber(summary.proportion, 3)}`}
        </Text>
        <Text size="xs" my={3} lineClamp={6} title={description}>
          {description}
        </Text>
      </Box>
      <Figure
        {...figure}
        label={`Cluster ${cluster}: ${description}`}
        height={height}
        farDown={farDown}
        exportable={false}
        // A replicate's dot stands for no gene.
        onClick={({ customdata }) =>
          customdata !== undefined && select({ gene: Number(customdata) })
        }
      />
      <Box px="sm" pb={6}>
        <NamedGenes summary={summary} />
        {note && (
          <Text size="xs" c="gray.7" fs="italic" lineClamp={3} title={note} my={4}>
            {note}
          </Text>
        )}
        <Subclusters cluster={cluster} options={options} />
        {views.map(
          ({ id, ClusterExtra }) => ClusterExtra && <ClusterExtra key={id} cluster={cluster} />,
        )}
      </Box>
      {renaming && (
        <Dialog title={`Cluster ${cluster}`} onClose={rename.close}>
          <RenameForm summary={summary} onClose={rename.close} />
        </Dialog>
      )}
    </Paper>
  );
}
