import { Button, Stack, Text } from "@mantine/core";

import { api } from "@/api/client";
import { isActive } from "@/api/polling";
import { Figure } from "@/components/Figure";
import { JobProgress } from "@/components/JobProgress";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { fitName, useFit } from "@/results/fit";
import { useSelection } from "@/results/selection";

import { Editor } from "./Editor";
import { FIT, useStability } from "./queries";

export function Trust() {
  const { score } = useFit();
  return (
    <Stack gap="sm">
      {score.n_clusters > 1 && <Stability />}
      <Flow />
      <Editor key={fitName(score)} />
    </Stack>
  );
}

function Stability() {
  const { analysis, params, url } = useFit();
  const { select } = useSelection();
  const query = useStability();
  const refresh = { onSuccess: () => query.refetch() };
  const start = api.useMutation("post", `${FIT}/stability`, refresh);
  const cancel = api.useMutation("post", "/api/v1/studies/{study_id}/cancel", refresh);
  const study = query.data?.study;
  const error = start.error ?? cancel.error ?? study?.error;
  const verdicts = query.data?.clusters.map(({ verdict }) => verdict) ?? [];
  const isMostlyUnstable =
    verdicts.filter((one) => one === "unstable").length > verdicts.length / 2;
  const canStart = query.data && !isActive(study) && study?.status !== "done";
  return (
    <Section
      title="Would these clusters come back?"
      description={`The clustering is redone ${query.data?.n_resamples ?? "several"} times, each on half of the genes with fresh noise in every measurement. Stability is how far a cluster overlaps its best match in those refits: 1 is the same genes, and about 0.5 is what half of a true cluster gets.`}
      actions={
        canStart && (
          <Button
            size="xs"
            loading={start.isPending}
            disabled={analysis.status !== "done"}
            onClick={() => start.mutate({ params })}
          >
            Assess stability
          </Button>
        )
      }
    >
      {error && <ErrorState error={error} />}
      <Loaded query={query} height={24}>
        {({ n_resamples }) =>
          study?.status === "done" ? (
            <Figure
              url={url("figures/stability")}
              label="Stability of each cluster"
              onClick={({ x }) => select({ view: "genes", cluster: Math.round(Number(x)) })}
            />
          ) : study && isActive(study) ? (
            <JobProgress
              fraction={study.progress}
              message={study.message || `Running ${n_resamples} refits`}
              onCancel={() => cancel.mutate({ params: { path: { study_id: study.id } } })}
            />
          ) : (
            <Text>
              {analysis.status === "done"
                ? "Not assessed yet. It runs in the background, so you can go on exploring."
                : "This needs an analysis that has run to its end."}
            </Text>
          )
        }
      </Loaded>
      {isMostlyUnstable && (
        <Text mt="xs">
          Most of these clusters are unstable: their genes may well change, but the borders between
          them would fall elsewhere in another experiment. Fewer clusters, or a merge, may give
          groups that hold.
        </Text>
      )}
    </Section>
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
        url={url("figures/flow", { fits: series.length })}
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
