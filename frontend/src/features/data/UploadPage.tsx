import { Anchor, Button, FileButton, Group, Loader, Paper, Pill, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FileUp, FlaskConical } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";

import { api, client } from "@/api/client";
import { plural } from "@/components/format";
import { PageTitle } from "@/components/PageTitle";
import { ErrorState } from "@/components/States";

import classes from "./data.module.css";
import { chosenFiles, formOf, type NamedFile } from "./files";
import { useFileDrop } from "./useFileDrop";
import { WhatToBring } from "./WhatToBring";

const MOST_FILES_SHOWN = 24;
const FOLDER_INPUT = { "aria-label": "Folder", webkitdirectory: "" };

export function UploadPage() {
  const navigate = useNavigate();
  // Files stay after a refusal, so that one can be replaced or added without the others.
  const [files, setFiles] = useState<NamedFile[]>([]);
  const onSuccess = ({ id }: { id: string }) => navigate(`/datasets/${id}`);
  const example = api.useMutation("post", "/api/v1/datasets/example", { onSuccess });
  const upload = useMutation({
    mutationFn: async (sent: NamedFile[]) =>
      (await client.POST("/api/v1/datasets", { body: formOf("counts", sent) as never })).data!,
    onSuccess,
  });

  function send(next: NamedFile[]) {
    setFiles(next);
    if (next.length > 0) upload.mutate(next);
    else upload.reset();
  }

  function add(added: NamedFile[]) {
    const blamed = ({ path }: NamedFile) =>
      upload.error?.message.startsWith(path) && !upload.error.message.includes("sample sheet");
    const kept = files.filter((old) => !blamed(old) && !added.some((f) => f.path === old.path));
    if (added.length > 0) send([...kept, ...added]);
  }

  const hovering = useFileDrop(add);
  const choose = (chosen: File[]) => add(chosenFiles(chosen));
  return (
    <Stack maw={1040} mx="auto" mt="lg">
      <PageTitle
        title="Find the genes that move together over time"
        description="Bring a count matrix as your pipeline wrote it. You will see what was read before anything runs."
      />
      <Paper className={classes.dropZone} data-hovering={hovering || undefined}>
        <Stack align="center" gap="xs" aria-busy={upload.isPending}>
          {upload.isPending ? <Loader size={36} /> : <FileUp className={classes.dropIcon} />}
          <Text size="lg" fw={600} role="status">
            {upload.isPending
              ? `Reading ${plural(files.length, "file")}…`
              : "Drop a count matrix here, with its sample sheet if you have one"}
          </Text>
          <Text c="dimmed">Or a file for each sample, a folder or a zip archive.</Text>
          {/* A new key empties the inputs, so that a mended file of the same name is seen. */}
          <Group gap="xs" mt="sm" justify="center" key={upload.submittedAt}>
            <FileButton multiple onChange={choose} inputProps={{ "aria-label": "Files" }}>
              {(props) => <Button {...props}>Choose files</Button>}
            </FileButton>
            <FileButton multiple onChange={choose} inputProps={FOLDER_INPUT}>
              {(props) => (
                <Button variant="default" {...props}>
                  Choose a folder
                </Button>
              )}
            </FileButton>
            <Button
              variant="default"
              leftSection={<FlaskConical />}
              loading={example.isPending}
              onClick={() => example.mutate({})}
            >
              Try a simulated example
            </Button>
          </Group>
        </Stack>
      </Paper>
      {example.error && <ErrorState error={example.error} />}
      {upload.error && (
        <Stack gap="xs">
          <ErrorState title="This could not be read" error={upload.error} />
          <Group gap={6}>
            <Text c="dimmed">Add a mended file, or remove one:</Text>
            {files.slice(0, MOST_FILES_SHOWN).map((named) => (
              <Pill
                key={named.path}
                bg="gray.2"
                withRemoveButton
                removeButtonProps={{
                  "aria-label": `Remove ${named.path}`,
                  "aria-hidden": false,
                  tabIndex: 0,
                }}
                onRemove={() => send(files.filter((other) => other !== named))}
              >
                {named.path}
              </Pill>
            ))}
            <Button variant="default" size="compact-xs" onClick={() => send([])}>
              Start over
            </Button>
          </Group>
        </Stack>
      )}
      <WhatToBring />
      <Text c="dimmed" ta="center">
        Still planning?{" "}
        <Anchor component={Link} to="/simulate">
          Simulate your own design
        </Anchor>
        .
      </Text>
    </Stack>
  );
}
