import { Button, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { useParams, useSearchParams } from "react-router";

import { api } from "@/api/client";
import { plural } from "@/components/format";
import { PageTitle } from "@/components/PageTitle";
import { ErrorState, Loaded, LoadingState } from "@/components/States";
import { MissingValues } from "@/features/missing/MissingValues";
import { RunPanel, type Settings } from "@/features/run/RunPanel";

import classes from "./data.module.css";
import { type Dataset, readingOf, useDraft } from "./draft";
import { GeneFilter } from "./GeneFilter";
import { Questions } from "./Questions";
import { SampleChecks } from "./SampleChecks";
import { Samples } from "./Samples";
import { WhatWasRead } from "./WhatWasRead";

const VALUE_KINDS = {
  counts: "counts",
  normalized: "normalized values",
  continuous: "continuous values",
};

export function DatasetPage() {
  const id = useParams().datasetId!;
  const parentId = useSearchParams()[0].get("from") ?? undefined;
  const parent = api.useQuery(
    "get",
    "/api/v1/analyses/{analysis_id}",
    { params: { path: { analysis_id: parentId ?? "" } } },
    { enabled: parentId !== undefined },
  );
  if (!parentId) return <Workbench key={id} id={id} initial={{}} />;
  return (
    <Loaded query={parent}>
      {({ settings }) => (
        <Workbench key={parentId} id={id} initial={settings} parentId={parentId} />
      )}
    </Loaded>
  );
}

function Workbench(props: { id: string; initial: Settings; parentId?: string }) {
  const { id, initial, parentId } = props;
  const draft = useDraft(parentId ?? id, initial);
  const reading = readingOf(draft.settings);
  const params = { path: { dataset_id: id } };
  const preview = api.useQuery(
    "post",
    "/api/v1/datasets/{dataset_id}/preview",
    { params, body: reading },
    { staleTime: Infinity },
  );
  // The last reading that the server accepted. A refused one leaves the page on which to mend it.
  const [shown, show] = useState<{ dataset: Dataset; reading: Settings }>();
  if (preview.data && preview.data !== shown?.dataset) show({ dataset: preview.data, reading });
  const dataset = shown?.dataset;

  const hasDesign =
    dataset?.problem === null &&
    !dataset.questions.some(({ topic }) => topic === "time" || topic === "orientation");
  const qc = api.useQuery(
    "post",
    "/api/v1/datasets/{dataset_id}/qc",
    { params, body: shown?.reading ?? {} },
    { placeholderData: keepPreviousData, staleTime: Infinity, enabled: hasDesign },
  );

  const refusal = preview.error && (
    <ErrorState
      error={preview.error}
      title={dataset && "These settings cannot be used"}
      onRetry={dataset ? undefined : () => (draft.replace({}), preview.refetch())}
    />
  );
  if (!shown || !dataset) return refusal || <LoadingState />;
  const verdicts = (hasDesign && qc.data?.verdicts) || [];
  const isOpen = dataset.questions.length > 0;
  const blocked =
    preview.error || dataset.problem
      ? "Mend the problem above first."
      : isOpen
        ? `Answer the ${dataset.questions.length > 1 ? "questions" : "question"} above first.`
        : undefined;
  return (
    <Stack aria-busy={preview.isPending}>
      <PageTitle
        title={dataset.name}
        description={summaryOf(dataset)}
        actions={
          <Button
            variant="default"
            size="xs"
            leftSection={<Undo2 />}
            disabled={!draft.undo}
            onClick={draft.undo}
          >
            Undo
          </Button>
        }
      />
      {refusal}
      <Questions dataset={dataset} draft={draft} verdicts={verdicts} />
      <RunPanel
        datasetId={id}
        settings={draft.settings}
        onChange={draft.replace}
        parentId={parentId}
        blocked={blocked}
        defaultOpened={parentId !== undefined}
      />
      <div className={classes.columns}>
        <Samples dataset={dataset} draft={draft} verdicts={verdicts} />
        <WhatWasRead dataset={dataset} draft={draft} />
      </div>
      {hasDesign && (
        <SampleChecks dataset={dataset} draft={draft} reading={shown.reading} query={qc} />
      )}
      {hasDesign && !isOpen && dataset.n_missing > 0 && (
        <MissingValues datasetId={id} settings={{ ...draft.settings, ...shown.reading }} />
      )}
      {hasDesign && !isOpen && (
        <GeneFilter dataset={dataset} draft={draft} reading={shown.reading} />
      )}
    </Stack>
  );
}

function summaryOf({ n_genes, samples, value_kind }: Dataset): string {
  const used = samples.filter((sample) => sample.included && sample.time != null);
  const nTimes = new Set(used.map((sample) => sample.time)).size;
  const some = used.length > 0 && used.length < samples.length ? `${used.length} of ` : "";
  return [
    plural(n_genes, "gene"),
    some + plural(samples.length, "sample"),
    ...(nTimes > 0 ? [plural(nTimes, "time point")] : []),
    VALUE_KINDS[value_kind],
  ].join(" · ");
}
