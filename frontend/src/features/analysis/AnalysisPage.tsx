import { Alert, Anchor, Button, Paper, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Pencil, SlidersHorizontal, TriangleAlert } from "lucide-react";
import { Link, useParams } from "react-router";

import { api, queryClient } from "@/api/client";
import { isActive, whileActive } from "@/api/polling";
import { formatNumber, plural } from "@/components/format";
import { JobProgress } from "@/components/JobProgress";
import { PageTitle } from "@/components/PageTitle";
import { EmptyState, ErrorState, Loaded } from "@/components/States";
import { RenameDialog } from "@/features/library/dialogs";
import type { Analysis } from "@/results/fit";

import { Results } from "./Results";

const ANALYSIS = "/api/v1/analyses/{analysis_id}";

export function AnalysisPage() {
  const params = { path: { analysis_id: useParams().analysisId! } };
  const query = api.useQuery("get", ANALYSIS, { params }, whileActive);
  return (
    <Loaded query={query}>
      {(analysis) => (
        <Stack gap="sm" key={analysis.id}>
          <PageTitle
            title={analysis.title}
            description={<Facts analysis={analysis} />}
            actions={
              <>
                <Rename analysis={analysis} />
                <Button
                  component={Link}
                  to={`/datasets/${analysis.dataset_id}?from=${analysis.id}`}
                  variant="default"
                  size="xs"
                  leftSection={<SlidersHorizontal />}
                >
                  Run again with changes
                </Button>
              </>
            }
          />
          <Status analysis={analysis} />
          {analysis.bic.length > 0 && <Results analysis={analysis} />}
        </Stack>
      )}
    </Loaded>
  );
}

function Rename({ analysis }: { analysis: Analysis }) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" size="xs" leftSection={<Pencil />} onClick={open}>
        Rename
      </Button>
      {opened && <RenameDialog entry={analysis} onClose={close} />}
    </>
  );
}

function Facts({ analysis }: { analysis: Analysis }) {
  const { model, n_clustered, n_genes, parent_id, no_change } = analysis;
  const facts = [
    analysis.dataset_name !== analysis.title && analysis.dataset_name,
    model && `${model} model`,
    n_genes && !no_change && `${formatNumber(n_clustered)} of ${plural(n_genes, "gene")} clustered`,
    new Date(analysis.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    analysis.owner,
  ];
  return (
    <>
      {facts.filter(Boolean).join(" · ")}
      {parent_id && (
        <>
          {" · made from "}
          <Anchor component={Link} to={`/analyses/${parent_id}`}>
            an earlier analysis
          </Anchor>
        </>
      )}
    </>
  );
}

function Status({ analysis }: { analysis: Analysis }) {
  const params = { path: { analysis_id: analysis.id } };
  const cancel = api.useMutation("post", `${ANALYSIS}/cancel`, {
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["get", ANALYSIS] }),
  });
  const place = analysis.queue_position ? `Number ${analysis.queue_position} in the queue. ` : "";
  return (
    <>
      {analysis.trashed_at && (
        <Alert color="yellow">
          This analysis is in the trash. It can be restored from the library.
        </Alert>
      )}
      {analysis.warnings.map((warning) => (
        <Alert key={warning} color="yellow" icon={<TriangleAlert />} py="xs">
          {warning}
        </Alert>
      ))}
      {cancel.error && <ErrorState error={cancel.error} />}
      {isActive(analysis) && (
        <Paper withBorder px="md" py="xs">
          <JobProgress
            fraction={analysis.progress}
            message={place + analysis.message}
            onCancel={() => cancel.mutate({ params })}
          />
        </Paper>
      )}
      {analysis.status === "failed" && (
        <ErrorState title="The analysis failed" error={analysis.error} />
      )}
      {analysis.status === "cancelled" && (
        <EmptyState title="The analysis was cancelled">
          To try once more, choose “Run again with changes”.
        </EmptyState>
      )}
    </>
  );
}
