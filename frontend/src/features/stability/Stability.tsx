import { Stack, Text } from "@mantine/core";

import { client, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent, plural } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { StudySection } from "@/components/StudySection";
import { ClusterLabel } from "@/results/ClusterLabel";
import { CORE } from "@/results/core";
import { fitName, hasStability, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { Editor } from "./Editor";
import { StabilityScore } from "./marks";
import { FIT, MORE_REFITS, useStability } from "./queries";

type Report = Schemas["StabilityReport"];

const OVERLAP =
  "Stability is how far a cluster should overlap its best match in an independent repeat of the same design: 1 is the same genes.";
const MEANINGS: Record<Report["basis"], string> = {
  replicates: `${OVERLAP} It is predicted from refits to simulated repeats, which vary as your replicates do.`,
  noise: `${OVERLAP} As there are no replicates, it is predicted from the noise alone, and may be too high.`,
  "half of the genes":
    "These scores are from Tempomix 0.1.0: each cluster's overlap with its best match in refits to half of the genes, with fresh noise. They do not predict a repeat of the experiment.",
};

export function Stability() {
  const { score } = useFit();
  const scores = useStability().data;
  const hasGroups = score.n_clusters > 1;
  return (
    <Stack gap="sm">
      {hasGroups && <Refits />}
      <Editor key={fitName(score)} />
      {hasGroups && scores?.clusters[0] && <MoreRefits first={scores} />}
      <Flow />
    </Stack>
  );
}

function Refits() {
  const { analysis, score, params } = useFit();
  const query = useStability();
  const heading = {
    title: "Would these clusters come back?",
    description: query.data ? MEANINGS[query.data.basis] : "",
  };
  const scores = <Loaded query={query}>{(report) => <Scores report={report} />}</Loaded>;
  if (hasStability(score)) return <Section {...heading}>{scores}</Section>;
  return (
    <StudySection
      {...heading}
      verb="Assess stability"
      query={query}
      start={() => client.POST(`${FIT}/stability`, { params })}
      isPossible={analysis.status === "done"}
    >
      {scores}
    </StudySection>
  );
}

function Scores({ report: { clusters, n_resamples } }: { report: Report }) {
  const { url } = useFit();
  const { select } = useSelection();
  const nUnstable = clusters.filter(({ verdict }) => verdict === "unstable").length;
  const nCore = clusters.reduce((sum, { n_core }) => sum + n_core, 0);
  return (
    <>
      <Figure
        url={url("figures/stability")}
        label="Stability of each cluster"
        onClick={({ x }) => select({ view: "genes", cluster: Math.round(Number(x)) })}
      />
      <Text mt="xs">
        Each dot is one of {n_resamples} refits. The clusters&apos; cores hold{" "}
        {plural(nCore, "gene")}: those that came back to their cluster in at least{" "}
        {formatPercent(CORE)} of the refits.
      </Text>
      {nUnstable > clusters.length / 2 && (
        <Text mt="xs">
          Most of these clusters are unstable: their genes may well change, but the borders between
          them would fall elsewhere in another experiment. Fewer clusters may give groups that hold.
        </Text>
      )}
    </>
  );
}

/** Its scores are shown only here, beside the first ones, so that neither is taken for the other. */
function MoreRefits({ first }: { first: Report }) {
  const { analysis, params } = useFit();
  const query = useStability(MORE_REFITS);
  const more = { ...params, query: { ...params.query, resamples: MORE_REFITS } };
  const purpose =
    first.basis === "half of the genes"
      ? "These refits are to simulated repeats of the experiment, so their scores are another measure than those above."
      : `Scores from ${first.n_resamples} refits vary by chance, most of all those of single genes, and ${MORE_REFITS} make them more exact.`;
  return (
    <StudySection
      title="More refits"
      description={`${purpose} This fit's files under Take away then use them; the other views and the recommendation keep the first scores.`}
      verb={`Refit ${MORE_REFITS} times`}
      query={query}
      start={() => client.POST(`${FIT}/stability`, { params: more })}
      isPossible={analysis.status === "done"}
    >
      {query.data && <SideBySide reports={[first, query.data]} />}
    </StudySection>
  );
}

function SideBySide({ reports }: { reports: Report[] }) {
  const columns: Column<number>[] = [
    { header: "Cluster", cell: (index) => <ClusterLabel cluster={index + 1} /> },
    ...reports.map(({ n_resamples, clusters }) => ({
      header: `Stability, ${n_resamples} refits`,
      cell: (index: number) => <StabilityScore of={clusters[index]!} />,
    })),
    ...reports.map(({ n_resamples, clusters }) => ({
      header: `Core genes, ${n_resamples} refits`,
      numeric: true,
      cell: (index: number) => formatNumber(clusters[index]!.n_core),
    })),
  ];
  const rows = [...reports[0]!.clusters.keys()];
  return <DataTable label="Scores by number of refits" columns={columns} rows={rows} />;
}

function Flow() {
  const { analysis, score, url } = useFit();
  const { select } = useSelection();
  const series = analysis.bic.filter((other) => other.covariance === score.covariance);
  if (series.length < 2) return null;
  return (
    <Section
      title="How genes move as clusters are added"
      description="Each column is a fit, and each ribbon the genes that two clusters share. A cluster that runs on as one band does not depend on the number chosen. Click a cluster to open it. Ribbons of under 0.1% of the genes are not drawn."
    >
      <Figure
        // The count makes it a new figure whenever another fit has finished.
        url={url(`figures/flow#${series.length}`)}
        label="Flow of genes between fits"
        onClick={({ customdata }) => {
          if (!customdata) return;
          const [n_clusters, cluster] = customdata as unknown as [number, number];
          select({ view: "panels", fit: { n_clusters, covariance: score.covariance }, cluster });
        }}
      />
    </Section>
  );
}
