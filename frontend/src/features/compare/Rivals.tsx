import { Button, Grid, Stack, Text } from "@mantine/core";

import { api, type Schemas } from "@/api/client";
import { isActive, whileActive } from "@/api/polling";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { JobProgress } from "@/components/JobProgress";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { useFit } from "@/results/fit";

import { ANALYSIS, useReference } from "./reference";

type Score = Schemas["RivalScore"];

function columnsFor(scores: Score[], nClusters: number): Column<Score>[] {
  const here = ({ method }: Score) =>
    scores.find((score) => score.method === method && score.n_clusters === nClusters)?.ari;
  return [
    { header: "Method", sortBy: ({ method }) => method, cell: ({ method }) => method },
    {
      header: `ARI at ${nClusters}`,
      numeric: true,
      sortBy: (best) => here(best) ?? -1,
      cell: (best) => formatNumber(here(best), 3),
    },
    {
      header: "Best ARI",
      numeric: true,
      sortBy: ({ ari }) => ari,
      cell: ({ ari }) => formatNumber(ari, 3),
    },
    { header: "Reached at", numeric: true, cell: ({ n_clusters }) => n_clusters },
  ];
}

/** Each method's best score, best first. */
function bestOfEach(scores: Score[]): Score[] {
  const ranked = scores.toSorted((a, b) => b.ari - a.ari);
  return ranked.filter((score) => score === ranked.find(({ method }) => method === score.method));
}

export function Rivals() {
  const { analysis, score, url } = useFit();
  const { reference } = useReference();
  const params = { path: { analysis_id: analysis.id }, query: reference };
  const query = api.useQuery(
    "get",
    `${ANALYSIS}/rivals`,
    { params },
    {
      refetchInterval: ({ state }) =>
        whileActive.refetchInterval({ state: { data: state.data?.study } }),
    },
  );
  const refresh = { onSuccess: () => query.refetch() };
  const start = api.useMutation("post", `${ANALYSIS}/rivals`, refresh);
  const cancel = api.useMutation("post", "/api/v1/studies/{study_id}/cancel", refresh);
  const study = query.data?.study;
  const error = start.error ?? cancel.error ?? study?.error;
  const canStart = query.data && !isActive(study) && study?.status !== "done";
  return (
    <Section
      title="Would another method agree better?"
      description="Every model, and three baselines in grey, on the same genes. The baselines (k-means, average link and CAST) give no probabilities and no BIC, so they cannot say how sure a gene's place is or how many clusters there are. CAST is steered by a threshold, and can skip a number."
      actions={
        canStart && (
          <Button
            size="xs"
            loading={start.isPending}
            disabled={analysis.status !== "done"}
            onClick={() => start.mutate({ params })}
          >
            Run all methods
          </Button>
        )
      }
    >
      <Loaded query={query} height={24}>
        {({ scores, notes }) => (
          <Stack gap="xs">
            {error && <ErrorState error={error} />}
            {!study && (
              <Text>
                {analysis.status === "done"
                  ? "Not run yet. It runs in the background, so you can go on exploring."
                  : "This needs an analysis that has run to its end."}
              </Text>
            )}
            {study && isActive(study) && (
              <JobProgress
                fraction={study.progress}
                message={study.message || "Running the other methods"}
                onCancel={() => cancel.mutate({ params: { path: { study_id: study.id } } })}
              />
            )}
            {scores.length > 0 && (
              <Grid>
                <Grid.Col span={{ base: 12, md: 8 }}>
                  <Figure
                    // The count makes it a new figure whenever another method has finished.
                    url={url("figures/ari", { ...reference, done: study?.n_done })}
                    label="ARI by number of clusters"
                  />
                </Grid.Col>
                <Grid.Col span={{ base: 12, md: 4 }}>
                  <DataTable
                    label="Methods"
                    columns={columnsFor(scores, score.n_clusters)}
                    rows={bestOfEach(scores)}
                  />
                </Grid.Col>
              </Grid>
            )}
            {notes.map((note) => (
              <Text key={note} size="xs" c="gray.7">
                {note}
              </Text>
            ))}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}
