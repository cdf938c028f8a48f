import { Grid, Text } from "@mantine/core";

import { api, client, type Schemas } from "@/api/client";
import { whileStudying } from "@/api/polling";
import { type Column, DataTable } from "@/components/DataTable";
import { Figure } from "@/components/Figure";
import { formatNumber } from "@/components/format";
import { StudySection } from "@/components/StudySection";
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
  const query = api.useQuery("get", `${ANALYSIS}/rivals`, { params }, whileStudying);
  const scores = query.data?.scores ?? [];
  return (
    <StudySection
      title="Would another method agree better?"
      description="Every model, and three baselines in grey, on the same genes. The baselines (k-means, average link and CAST) give no probabilities and no BIC, so they cannot say how sure a gene's place is or how many clusters there are. CAST is steered by a threshold, and can skip a number."
      verb="Run all methods"
      query={query}
      start={() => client.POST(`${ANALYSIS}/rivals`, { params })}
      isPossible={analysis.status === "done"}
    >
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Figure url={url("figures/ari", reference)} label="ARI by number of clusters" />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <DataTable
            label="Methods"
            columns={columnsFor(scores, score.n_clusters)}
            rows={bestOfEach(scores)}
          />
        </Grid.Col>
      </Grid>
      {query.data?.notes.map((note) => (
        <Text key={note} size="xs" c="gray.7">
          {note}
        </Text>
      ))}
    </StudySection>
  );
}
