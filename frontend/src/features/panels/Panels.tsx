import { Anchor, Group, Stack, Text } from "@mantine/core";
import { useDeferredValue } from "react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { ExportButton } from "@/components/ExportButton";
import { Figure } from "@/components/Figure";
import { plural } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { useGene } from "@/features/genes/queries";
import { useClusters, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { usePanelOptions } from "./options";
import { PanelCard } from "./PanelCard";
import { Toolbar } from "./Toolbar";

type Overview = { overview: Schemas["Clusters"] };

export function Panels() {
  return <Loaded query={useClusters()}>{(overview) => <AllPanels overview={overview} />}</Loaded>;
}

function AllPanels({ overview }: Overview) {
  const { url } = useFit();
  const { gene, genes, select, linkTo } = useSelection();
  const clusterOfGene = useGene(gene).data?.gene.cluster;
  const options = { ...usePanelOptions(overview).options, genes };
  const nPlots = options.conditions === "apart" ? overview.conditions.length : 1;
  const narrowest = Math.max(overview.clusters.length > 6 ? 285 : 380, 80 + 180 * nPlots);
  const nInView = likelyInView(narrowest);
  // Those out of view follow once the others are on the screen.
  const nShown = useDeferredValue(Infinity, nInView);
  return (
    <Stack gap="sm">
      <Group justify="space-between" align="start" wrap="nowrap">
        <Toolbar overview={overview} />
        <Group flex="none">
          <ExportButton url={url("figures/panels")} body={{ ...options, gene }} label="Panels" />
        </Group>
      </Group>
      <Key overview={overview} />
      <div
        style={{
          display: "grid",
          gap: "var(--mantine-spacing-sm)",
          gridTemplateColumns: `repeat(auto-fit, minmax(min(${narrowest}px, 100%), 1fr))`,
        }}
      >
        {overview.clusters.slice(0, nShown).map((cluster) => (
          <PanelCard
            key={cluster.cluster}
            summary={cluster}
            farDown={cluster.cluster > nInView}
            height={overview.clusters.length > 6 ? 180 : overview.clusters.length > 3 ? 210 : 300}
            options={{ ...options, gene: cluster.cluster === clusterOfGene ? gene : undefined }}
          />
        ))}
      </div>
      {overview.n_unassigned > 0 && (
        <Text>
          <Anchor component={Link} to={linkTo({ view: "genes", cluster: 0 })}>
            {plural(overview.n_unassigned, "gene")} unassigned
          </Anchor>
          : the noise component explains them better than any cluster does.
        </Text>
      )}
      {overview.clusters.length > 1 && (
        <Section
          title="All curves"
          description="Every cluster's fitted curve on one plot. Click a name in the legend to hide it."
        >
          <Figure
            url={url("figures/overview", { spacing: options.spacing })}
            label="All fitted curves"
            farDown
            onClick={(point) => select({ cluster: Number(point.customdata) })}
          />
        </Section>
      )}
    </Stack>
  );
}

/** How many cards the window holds, before any has been laid out. */
function likelyInView(narrowest: number): number {
  const [gap, header, lowest] = [20, 350, 280];
  const nAcross = Math.floor(innerWidth / (narrowest + gap));
  return Math.max(1, nAcross) * Math.max(1, Math.ceil((innerHeight - header) / lowest));
}

/** How to read the panels as they are now drawn. */
function Key({ overview }: Overview) {
  const { options } = usePanelOptions(overview);
  const { analysis } = useFit();
  const { genes, select } = useSelection();
  const { conditions, scales, has_bands, bands, has_imputed, most_lines } = overview;
  const band = has_bands
    ? `, with a band for the curve itself, not for its genes. ${bands}`
    : " (this fit gives no confidence band).";
  const isFitted = options.scale === scales[0]!.name;
  const isLines = options.style === "lines";
  return (
    <Group gap="2px 14px">
      {options.conditions === "overlaid" &&
        conditions.length > 1 &&
        conditions.map(({ name, dash }, index) => (
          <Text key={name} size="xs" fw={600}>
            <svg width="28" height="8" aria-hidden>
              <path d="M0 4h24" stroke="currentColor" strokeWidth="2" strokeDasharray={dash} />
            </svg>
            {name}{" "}
            <Text span inherit fw={400} c="dimmed">
              ({index ? "grey" : "colour"})
            </Text>
          </Text>
        ))}
      <Text size="xs" c="dimmed" flex="1 1 500px">
        Bold: {isFitted ? `the fitted curve${band}` : "the median gene."}{" "}
        {isLines
          ? `Thin: an even sample of up to ${most_lines} genes; click one to open it.`
          : "Ribbons: the middle 50% and 90% of the genes."}
        {isFitted &&
          analysis.settings.cluster_on === "difference" &&
          " The reference is made flat, and a curve's distance from it is the difference. The descriptions tell the genes' own courses."}
        {options.min_stability > 0 &&
          " Only core genes are drawn, which return to their cluster in 90% of simulated repeats."}
        {options.replicates && " Dots: each sample's mean of the genes; hover for its name."}
        {options.scale === "fold-change" &&
          ` Change is from ${isFitted ? "each gene's mean" : "the first time point"}.`}
        {!isFitted && options.scale !== "shape" && " Each panel has its own axis."}
        {isLines && has_imputed && " Rings: imputed values."}
        {genes && (
          <>
            {" Black: your list of genes. "}
            <Anchor component="button" onClick={() => select({ genes: undefined })}>
              Clear the list
            </Anchor>
          </>
        )}
      </Text>
    </Group>
  );
}
