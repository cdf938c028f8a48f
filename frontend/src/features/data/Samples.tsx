import { Button, Checkbox, FileButton, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ArrowDownToLine, FileUp } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { useNavigate } from "react-router";

import { client, type Schemas } from "@/api/client";
import { Section } from "@/components/Section";
import { ErrorState } from "@/components/States";

import { type Dataset, type Draft, withSampleUsed } from "./draft";
import {
  applyEdits,
  type Edit,
  fillDown,
  isSheet,
  pastedRows,
  pasteEdits,
  type Sample,
  type Selection,
} from "./edits";
import { formOf, type NamedFile } from "./files";
import { SampleGrid } from "./SampleGrid";
import { useFileDrop } from "./useFileDrop";

const UNITS = ["second", "minute", "hour", "day", "week", "month", "stage"];

interface Props {
  dataset: Dataset;
  draft: Draft;
  verdicts: Schemas["Verdict"][];
}

export function Samples({ dataset, draft, verdicts }: Props) {
  const navigate = useNavigate();
  const [selection, setSelection] = useState<Selection>();
  const edited = new Map(draft.settings.design?.map((sample) => [sample.name, sample]));
  const samples: Sample[] = dataset.samples.map(
    ({ total: _total, verdict: _verdict, ...sample }) =>
      edited.get(sample.name) ?? { ...sample, included: true },
  );
  const unit = draft.settings.time_unit ?? dataset.time_unit;

  // Edits wait their turn, as each builds on the table that the one before left.
  const latest = useRef({ samples, unit, draft });
  useLayoutEffect(() => {
    latest.current = { samples, unit, draft };
  });
  const edit = useMutation({
    scope: { id: "sample table" },
    mutationFn: async (editsOf: (samples: Sample[]) => Edit[]) => {
      const edits = editsOf(latest.current.samples);
      const cells = edits.filter(({ column }) => column === 0).map(({ text }) => text);
      const body = { cells, unit: latest.current.unit };
      const read = cells.length > 0 ? await client.POST("/api/v1/datasets/times", { body }) : null;
      const design = applyEdits(latest.current.samples, edits, read?.data?.times ?? []);
      latest.current.samples = design;
      const { settings, change } = latest.current.draft;
      const remaining = settings.conditions?.filter((c) => design.some((s) => s.condition === c));
      const reference = design.some((s) => s.condition === settings.reference)
        ? settings.reference
        : undefined;
      change({
        design,
        conditions: remaining,
        reference,
        ...(read && { time_unit: read.data?.unit }),
      });
    },
  });
  const addSheet = useMutation({
    mutationFn: async (sheet: NamedFile) => {
      const params = { path: { dataset_id: dataset.id } };
      const body = formOf("samples", [sheet]) as never;
      return (await client.POST("/api/v1/datasets/{dataset_id}/samples", { params, body })).data!;
    },
    onSuccess: ({ id }) => navigate(`/datasets/${id}`),
  });
  useFileDrop(([sheet]) => sheet && addSheet.mutate(sheet));

  function paste(text: string, at: Selection) {
    const rows = pastedRows(text);
    if (isSheet(samples, rows)) addSheet.mutate({ path: "pasted.tsv", file: new File([text], "") });
    else edit.mutate((current) => pasteEdits(current, rows, at));
  }

  const fill = () => selection && edit.mutate((current) => fillDown(current, selection));
  const error = edit.submittedAt > addSheet.submittedAt ? edit.error : addSheet.error;
  return (
    <Section
      title="Samples"
      description="Type in a cell, or paste from a spreadsheet."
      actions={
        <>
          <NativeSelect
            size="xs"
            aria-label="Unit of time"
            data={[
              ...(unit ? [] : [{ value: "", label: "Unit of time…" }]),
              ...new Set([...(unit ? [unit] : []), ...UNITS]),
            ]}
            value={unit ?? ""}
            // The numbers stay as they are shown; only their unit is corrected.
            onChange={({ currentTarget: { value } }) =>
              draft.change({ time_unit: value, ...(unit && { design: samples }) })
            }
          />
          <Button
            variant="default"
            size="xs"
            leftSection={<ArrowDownToLine />}
            title="Copy a cell to all below it, or through a selection made with Shift (Ctrl+D)"
            disabled={!selection}
            onClick={fill}
          >
            Fill down
          </Button>
          <FileButton
            key={addSheet.submittedAt}
            inputProps={{ "aria-label": "Sample sheet" }}
            onChange={(file) => file && addSheet.mutate({ path: file.name, file })}
          >
            {(props) => (
              <Button
                variant="default"
                size="xs"
                leftSection={<FileUp />}
                loading={addSheet.isPending}
                {...props}
              >
                {dataset.files.samples ? "Replace the sheet" : "Add a sample sheet"}
              </Button>
            )}
          </FileButton>
        </>
      }
    >
      <Stack gap="sm">
        {error && <ErrorState error={error} />}
        <Conditions samples={samples} draft={draft} />
        <SampleGrid
          dataset={dataset}
          samples={samples}
          verdicts={verdicts}
          leftOut={draft.settings.leave_out ?? []}
          selection={selection}
          onSelect={setSelection}
          onEdit={(one) => edit.mutateAsync(() => [one])}
          onPaste={paste}
          onFill={fill}
          onUse={(name, used) => draft.change(withSampleUsed(draft.settings, name, used))}
        />
      </Stack>
    </Section>
  );
}

/** Those that have a course of their own. A shared starting point stays with any choice. */
function Conditions({ samples, draft }: { samples: Sample[]; draft: Draft }) {
  const timed = samples.filter((sample) => sample.condition && sample.time != null);
  const first = Math.min(...timed.map((sample) => sample.time!));
  const all = [...new Set(timed.filter((s) => s.time! > first).map((s) => s.condition!))];
  if (all.length < 2) return null;
  const chosen = draft.settings.conditions?.length ? draft.settings.conditions : all;
  return (
    <Checkbox.Group
      aria-label="Conditions to cluster"
      value={chosen}
      onChange={(next) =>
        draft.change({
          conditions: next.length < all.length ? next : undefined,
          reference: next.find((name) => name === draft.settings.reference),
        })
      }
    >
      <Group gap="md">
        <Text c="dimmed">Cluster jointly:</Text>
        {all.map((condition) => (
          <Checkbox
            key={condition}
            value={condition}
            label={condition}
            disabled={chosen.length === 1 && chosen[0] === condition}
          />
        ))}
      </Group>
    </Checkbox.Group>
  );
}
