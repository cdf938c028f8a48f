import { Button, type ButtonProps, FileButton, Group, Modal, Stack, Text } from "@mantine/core";
import { Upload } from "lucide-react";
import { useRef, useState } from "react";

import { api, queryClient, type Schemas } from "@/api/client";
import { type Column, DataTable } from "@/components/DataTable";
import { Dialog } from "@/components/Dialog";
import { formatNumber, formatPercent } from "@/components/format";
import { ErrorState } from "@/components/States";

import { MATCHED, useGeneSets } from "./choice";

type Collection = Schemas["MatchedCollection"];

const refresh = () => queryClient.invalidateQueries({ queryKey: ["get", MATCHED] });

export function UploadButton(props: ButtonProps) {
  const { choose } = useGeneSets();
  const clear = useRef<() => void>(null);
  const upload = api.useMutation("post", "/api/v1/gene-sets", {
    onSuccess: ({ id }) => {
      choose(id);
      return refresh();
    },
    // Or choosing the same file again, once corrected, would do nothing.
    onSettled: () => clear.current?.(),
  });
  function send(file: File | null) {
    if (!file) return;
    const form = new FormData();
    form.set("file", file);
    upload.mutate({ body: { file: file.name }, bodySerializer: () => form });
  }
  return (
    <>
      <FileButton onChange={send} resetRef={clear} inputProps={{ "aria-label": "Gene sets" }}>
        {(opener) => (
          <Button leftSection={<Upload />} loading={upload.isPending} {...props} {...opener}>
            Upload gene sets
          </Button>
        )}
      </FileButton>
      <Modal opened={upload.isError} onClose={upload.reset} title="The gene sets were not added">
        {upload.error && <ErrorState error={upload.error} />}
      </Modal>
    </>
  );
}

export function Collections(props: { collections: Collection[]; onClose: () => void }) {
  const [doomed, setDoomed] = useState<Collection>();
  const remove = api.useMutation("delete", "/api/v1/gene-sets/{collection_id}", {
    onSuccess: () => {
      setDoomed(undefined);
      return refresh();
    },
  });
  const columns: Column<Collection>[] = [
    {
      header: "Collection, and its first set",
      cell: ({ name, example }) => (
        <div style={{ overflowWrap: "anywhere" }}>
          {name}
          <Text size="xs" c="dimmed">
            {example}
          </Text>
        </div>
      ),
    },
    { header: "Sets", numeric: true, cell: ({ n_sets }) => formatNumber(n_sets) },
    { header: "Ids", numeric: true, cell: ({ n_ids }) => formatNumber(n_ids) },
    {
      header: "In this upload",
      numeric: true,
      cell: (one) => formatPercent(one.n_ids_matched / one.n_ids, 1),
    },
    {
      header: "Delete",
      numeric: true,
      cell: (one) => (
        <Button
          variant="default"
          size="compact-xs"
          aria-label={`Delete ${one.name}`}
          onClick={() => setDoomed(one)}
        >
          Delete
        </Button>
      ),
    },
  ];
  return (
    <Dialog onClose={props.onClose} title="Gene sets on this server" size="xl">
      <Stack gap="sm">
        <DataTable label="Collections" columns={columns} rows={props.collections} />
        {remove.error && <ErrorState error={remove.error} />}
        {doomed && (
          <Group justify="end" gap="xs" role="alert">
            <Text>Delete {doomed.name} for everyone on this server?</Text>
            <Button variant="default" size="xs" onClick={() => setDoomed(undefined)}>
              Keep it
            </Button>
            <Button
              color="red"
              size="xs"
              loading={remove.isPending}
              onClick={() => remove.mutate({ params: { path: { collection_id: doomed.id } } })}
            >
              Delete for good
            </Button>
          </Group>
        )}
      </Stack>
    </Dialog>
  );
}
