import { Button, FileButton, Group, NativeSelect, Select, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef, useState } from "react";

import { api } from "@/api/client";
import { plural } from "@/components/format";
import { ErrorState } from "@/components/States";
import { useFit } from "@/results/fit";

import { ANALYSIS, useReference } from "./reference";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Chooser({ columns }: { columns: string[] }) {
  const { reference, isChosen, choose } = useReference();
  const path = { analysis_id: useFit().analysis.id };
  const tables = api.useQuery("get", `${ANALYSIS}/classes`, { params: { path } });
  const clear = useRef<() => void>(null);
  const upload = api.useMutation("post", `${ANALYSIS}/classes`, {
    onSuccess: ({ id }) => tables.refetch().then(() => choose({ classes: id })),
    // Or choosing the same file again, once corrected, would do nothing.
    onSettled: () => clear.current?.(),
  });
  const remove = api.useMutation("delete", `${ANALYSIS}/classes/{table_id}`, {
    onSuccess: () => {
      choose({});
      return tables.refetch();
    },
  });
  function send(file: File | null) {
    if (!file) return;
    const form = new FormData();
    form.set("file", file);
    upload.mutate({ params: { path }, body: { file: file.name }, bodySerializer: () => form });
  }
  function removeChosen() {
    if (reference.classes && confirm("Delete these classes for every analysis of this upload?")) {
      remove.mutate({ params: { path: { ...path, table_id: reference.classes } } });
    }
  }
  const error = upload.error ?? remove.error ?? tables.error;
  return (
    <Stack gap="xs">
      <Group align="end" gap="xs">
        {tables.data && tables.data.length > 0 && (
          <NativeSelect
            label="Known classes"
            size="xs"
            w={200}
            data={[
              { value: "", label: "None" },
              ...tables.data.map(({ id, name }) => ({ value: id, label: name })),
            ]}
            value={reference.classes ?? ""}
            onChange={(event) => choose({ classes: event.currentTarget.value })}
          />
        )}
        {reference.classes && columns.length > 1 && (
          <NativeSelect
            label="Column"
            size="xs"
            w={130}
            data={columns}
            value={reference.column ?? columns[0]}
            onChange={(event) => choose({ ...reference, column: event.currentTarget.value })}
          />
        )}
        {reference.classes && (
          <Button variant="default" size="xs" onClick={removeChosen}>
            Delete
          </Button>
        )}
        <FileButton onChange={send} resetRef={clear} inputProps={{ "aria-label": "Classes" }}>
          {(opener) => (
            <Button
              variant={isChosen ? "default" : "filled"}
              size="xs"
              mr="lg"
              leftSection={<Upload />}
              loading={upload.isPending}
              {...opener}
            >
              Upload classes
            </Button>
          )}
        </FileButton>
        <OtherAnalysis />
      </Group>
      {error && <ErrorState error={error} />}
    </Stack>
  );
}

function OtherAnalysis() {
  const { analysis } = useFit();
  const { reference, choose } = useReference();
  const [typed, setTyped] = useState<string>();
  const [search] = useDebouncedValue(typed?.slice(0, 200), 200);
  const list = api.useQuery(
    "get",
    "/api/v1/analyses",
    { params: { query: { search, limit: 50 } } },
    { placeholderData: keepPreviousData },
  );
  const other = api.useQuery(
    "get",
    ANALYSIS,
    { params: { path: { analysis_id: reference.other ?? "" } } },
    { enabled: Boolean(reference.other) },
  ).data;
  const found = list.data?.analyses.filter(
    ({ id, status }) => status === "done" && id !== other?.id,
  );
  const options = [...(other ? [other] : []), ...(found ?? [])].map((entry) => ({
    value: entry.id,
    label:
      entry.id === analysis.id
        ? "This analysis, at another fit"
        : `${entry.title} · ${entry.model} · ${DATE.format(new Date(entry.created_at))}`,
  }));
  return (
    <>
      <Select
        label="Another analysis"
        placeholder="Search the library"
        nothingFoundMessage="No finished analysis matches"
        size="xs"
        w={380}
        searchable
        allowDeselect={false}
        data={options}
        filter={({ options: all }) => all}
        value={other?.id ?? null}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onDropdownClose={() => setTyped(undefined)}
        onChange={(id) => choose({ other: id ?? undefined })}
      />
      {other && (
        <NativeSelect
          label="Its fit"
          size="xs"
          data={[...new Set(other.bic.map(({ n_clusters }) => n_clusters))].map((n) => ({
            value: String(n),
            label: plural(n, "cluster") + (n === other.recommended ? " (recommended)" : ""),
          }))}
          value={reference.other_clusters ?? other.recommended ?? undefined}
          onChange={(event) =>
            choose({ ...reference, other_clusters: Number(event.currentTarget.value) })
          }
        />
      )}
    </>
  );
}
