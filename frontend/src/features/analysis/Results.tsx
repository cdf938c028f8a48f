import { Box, Button, Group, Tabs } from "@mantine/core";
import { useThrottledValue } from "@mantine/hooks";
import { Activity, useState } from "react";
import { Link, useParams } from "react-router";

import { isActive } from "@/api/polling";
import { EmptyState, LoadingState } from "@/components/States";
import { GenePane } from "@/features/genes/GenePane";
import { type Analysis, FitContext, findFit, type Score, useClustersOf } from "@/results/fit";
import { useSelection } from "@/results/selection";
import type { View } from "@/results/view";

import { FitBar } from "./FitBar";

const VIEWS = Object.values(
  import.meta.glob<View>("../*/view.tsx", { eager: true, import: "view" }),
).toSorted((a, b) => a.order - b.order);

const MILLISECONDS_PER_FIT = 2000;

export function Results({ analysis }: { analysis: Analysis }) {
  const { nClusters, covariance, linkTo } = useSelection();
  // The page follows the best fit so far, but leaves time to look at each that has any groups.
  const held = useThrottledValue(analysis.recommended!, MILLISECONDS_PER_FIT);
  const followed = isActive(analysis) && held > 1 ? held : undefined;
  const wanted = findFit(analysis, nClusters ?? followed, covariance);
  if (wanted) return <Views analysis={analysis} wanted={wanted} />;
  if (isActive(analysis)) return <LoadingState />;
  return (
    <EmptyState
      title="This analysis has no such fit"
      action={
        <Button component={Link} to={linkTo({ fit: undefined })} variant="default">
          Show the recommended fit
        </Button>
      }
    />
  );
}

function Views({ analysis, wanted }: { analysis: Analysis; wanted: Score }) {
  const { gene, select } = useSelection();
  const { viewId } = useParams();
  const views = VIEWS.filter((view) => view.appliesTo?.(analysis) ?? true);
  const current = views.find((view) => view.id === viewId) ?? views[0]!;
  // A tab that has been seen keeps its drawings, so that going back to it is instant.
  const [seen, setSeen] = useState([current]);
  if (!seen.includes(current)) setSeen([...seen, current]);

  // The last fit stays until the clusters of the next are here, so that the page does not blink.
  const [last, setLast] = useState(wanted);
  const hasArrived = !useClustersOf(analysis, wanted).isPending;
  if (hasArrived && last !== wanted) setLast(wanted);
  const score = findFit(analysis, last.n_clusters, last.covariance) ?? wanted;

  return (
    <FitContext value={{ analysis, score, views }}>
      <FitBar />
      <Tabs value={current.id} onChange={(view) => select({ view: view! })} id="results">
        <Tabs.List aria-label="Views of the result" mb="sm">
          {views.map((view) => (
            <Tabs.Tab key={view.id} value={view.id} fw={500}>
              {view.label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Group align="start" gap="sm" wrap="nowrap">
          <Box flex={1} miw={0}>
            {views.map((view) => (
              <Tabs.Panel key={view.id} value={view.id} keepMounted>
                <Activity mode={view === current ? "visible" : "hidden"}>
                  {seen.includes(view) && <view.Component />}
                </Activity>
              </Tabs.Panel>
            ))}
          </Box>
          {gene !== undefined && <GenePane row={gene} />}
        </Group>
      </Tabs>
    </FitContext>
  );
}
