import { Button, Stack, Textarea, TextInput } from "@mantine/core";
import { type FormEvent, useState } from "react";

import { api, queryClient, type Schemas } from "@/api/client";
import { ErrorState } from "@/components/States";
import { useFit } from "@/results/fit";

const CLUSTERS = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/clusters";

interface Props {
  summary: Schemas["Cluster"];
  onClose: () => void;
}

export function RenameForm({ summary, onClose }: Props) {
  const { params } = useFit();
  const [name, setName] = useState(summary.name);
  const [note, setNote] = useState(summary.note);
  const save = api.useMutation("put", `${CLUSTERS}/{cluster}`, {
    onSuccess: async () => {
      void queryClient.invalidateQueries({ queryKey: ["figure"] });
      await queryClient.invalidateQueries({ queryKey: ["get", CLUSTERS] });
      onClose();
    },
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    const path = { ...params.path, cluster: summary.cluster };
    save.mutate({ params: { ...params, path }, body: { name, note } });
  }

  return (
    <form onSubmit={submit}>
      <Stack>
        <TextInput
          label="Name"
          description="Shown beside the cluster's number, to everyone who opens this fit."
          maxLength={120}
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <Textarea
          label="Note"
          rows={4}
          maxLength={5000}
          value={note}
          onChange={(event) => setNote(event.currentTarget.value)}
        />
        {save.error && <ErrorState error={save.error} />}
        <Button type="submit" loading={save.isPending}>
          Save
        </Button>
      </Stack>
    </form>
  );
}
