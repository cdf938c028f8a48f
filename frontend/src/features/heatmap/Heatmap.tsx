import { ActionIcon, Button, Group, Text } from "@mantine/core";
import { ArrowDown, ArrowUp, ZoomIn, ZoomOut } from "lucide-react";

import type { Schemas } from "@/api/client";
import { Choice } from "@/components/Choice";
import { ExportButton } from "@/components/ExportButton";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { scaleLabels } from "@/features/panels/options";
import { ClusterSelect } from "@/results/ClusterSelect";
import { hasStability, useClusters, useFit, useSubclusters } from "@/results/fit";
import { useSelection } from "@/results/selection";
import { useAddress, useOption } from "@/shell/address";

const MOST_NAMED = 40;
const ZOOM = 4;

export function Heatmap() {
  return <Loaded query={useClusters()}>{(overview) => <Zoomable overview={overview} />}</Loaded>;
}

type Block = { n_genes: number };

function genesIn(blocks: Block[]): number {
  return blocks.reduce((sum, block) => sum + block.n_genes, 0);
}

function span(blocks: Block[], index: number): number[] {
  return [genesIn(blocks.slice(0, index)), genesIn(blocks.slice(0, index + 1))];
}

/** The genes in view, counted from the top: those zoomed to, or else the selected cluster's. */
function useWindow({ clusters, n_unassigned }: Schemas["Clusters"]) {
  const { params, change } = useAddress();
  const { cluster, subcluster } = useSelection();
  const parts = useSubclusters().data?.subclusters ?? [];
  const place = parts.findIndex((part) => part.subcluster === subcluster);
  const total = genesIn(clusters) + n_unassigned;
  const blocks = [...clusters, { n_genes: n_unassigned }];
  const ofCluster = place < 0 ? span(blocks, (cluster || blocks.length) - 1) : span(parts, place);
  const zoomed = /^(\d+)-(\d+)$/.exec(params.get("rows") ?? "")?.slice(1);
  const [from = 0, to = total] = zoomed?.map(Number) ?? (cluster === undefined ? [] : ofCluster);
  const start = Math.min(from, total - 1);
  return {
    total,
    start,
    size: Math.max(1, Math.min(to, total) - start),
    show(middle: number, wanted: number) {
      const size = Math.min(total, Math.max(5, Math.round(wanted)));
      const first = Math.min(total - size, Math.max(0, Math.round(middle - size / 2)));
      change({ rows: `${first}-${first + size}` });
    },
  };
}

function Zoomable({ overview }: { overview: Schemas["Clusters"] }) {
  const { url, score } = useFit();
  const { select } = useSelection();
  const scales = scaleLabels(overview);
  const [scale, setScale] = useOption("heat", "shape", scales);
  const { total, start, size, show } = useWindow(overview);
  const middle = start + size / 2;
  const closer = Math.max(MOST_NAMED, size / ZOOM);
  const figure = {
    url: url("figures/heatmap", { scale, start, stop: start + size }),
    label: "Heatmap",
  };
  const order = hasStability(score)
    ? "In order of cluster and sub-cluster: by half time in a continuum, and else the surest genes first."
    : "In order of cluster, the surest genes first.";
  const moves = [
    { label: "Zoom in", Icon: ZoomIn, to: [middle, closer], can: size > MOST_NAMED },
    { label: "Zoom out", Icon: ZoomOut, to: [middle, size * ZOOM], can: size < total },
    { label: "Move up", Icon: ArrowUp, to: [middle - size, size], can: start > 0 },
    { label: "Move down", Icon: ArrowDown, to: [middle + size, size], can: start + size < total },
  ] as const;
  return (
    <Section
      title="Heatmap"
      description={`${order} Where genes outnumber the pixels, neighbours are averaged. Click or drag to zoom. With ${MOST_NAMED} genes or fewer in view, they are named, and a click opens one.${overview.has_imputed ? " Close up, rings mark imputed values." : ""}`}
      actions={<ExportButton {...figure} />}
    >
      <Group gap="8px 18px" mb="xs">
        <Choice label="Scale" options={scales} value={scale} onChange={setScale} />
        <ClusterSelect />
        <Group gap={4}>
          {moves.map(({ label, Icon, to, can }) => (
            <ActionIcon
              key={label}
              variant="default"
              size={30}
              title={label}
              aria-label={label}
              disabled={!can}
              onClick={() => show(to[0], to[1])}
            >
              <Icon />
            </ActionIcon>
          ))}
          <Button
            variant="default"
            size="xs"
            disabled={size === total}
            onClick={() => select({ cluster: undefined })}
          >
            Show all
          </Button>
        </Group>
        <Text size="xs" c="dimmed" role="status">
          Genes {formatNumber(start + 1)} to {formatNumber(start + size)} of {formatNumber(total)}
        </Text>
      </Group>
      <Figure
        {...figure}
        exportable={false}
        onClick={(point) =>
          size > MOST_NAMED
            ? show(Number(point.y), closer)
            : select({ gene: Number(point.customdata) })
        }
        onZoom={({ "yaxis.range[0]": bottom, "yaxis.range[1]": top }) => {
          if (bottom !== undefined && top !== undefined) show((bottom + top) / 2, bottom - top);
        }}
      />
    </Section>
  );
}
