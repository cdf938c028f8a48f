import { Stack, Text } from "@mantine/core";

import { client } from "@/api/client";
import { Figure } from "@/components/Figure";
import { Section } from "@/components/Section";
import { StudySection } from "@/components/StudySection";
import { fitName, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { Editor } from "./Editor";
import { FIT, useStability } from "./queries";

export function Stability() {
  const { score } = useFit();
  return (
    <Stack gap="sm">
      {score.n_clusters > 1 && <Refits />}
      <Flow />
      <Editor key={fitName(score)} />
    </Stack>
  );
}

function Refits() {
  const { analysis, params, url } = useFit();
  const { select } = useSelection();
  const query = useStability();
  const clusters = query.data?.clusters ?? [];
  const nUnstable = clusters.filter(({ verdict }) => verdict === "unstable").length;
  return (
    <StudySection
      title="Would these clusters come back?"
      description={`The clustering is redone ${query.data?.n_resamples ?? "several"} times, each on half of the genes with fresh noise in every measurement. Stability is how far a cluster overlaps its best match in those refits: 1 is the same genes, and about 0.5 is what half of a true cluster gets.`}
      verb="Assess stability"
      query={query}
      start={() => client.POST(`${FIT}/stability`, { params })}
      isPossible={analysis.status === "done"}
    >
      <Figure
        url={url("figures/stability")}
        label="Stability of each cluster"
        onClick={({ x }) => select({ view: "genes", cluster: Math.round(Number(x)) })}
      />
      {nUnstable > clusters.length / 2 && (
        <Text mt="xs">
          Most of these clusters are unstable: their genes may well change, but the borders between
          them would fall elsewhere in another experiment. Fewer clusters, or a merge, may give
          groups that hold.
        </Text>
      )}
    </StudySection>
  );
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
