import { Button, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight, Play } from "lucide-react";
import { type FormEvent, useState } from "react";
import { useNavigate } from "react-router";

import { api, type Schemas } from "@/api/client";
import { plural } from "@/components/format";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";

import { SettingsForm } from "./SettingsForm";

export type Settings = Partial<Schemas["Settings"]>;

interface Props {
  datasetId: string;
  /** How to read the upload, as chosen on the rest of the page. */
  reading: Settings;
  /** The settings to start from, such as those of an earlier analysis. */
  initial?: Settings;
  parentId?: string;
  /** Why the analysis cannot be run yet. */
  blocked?: string;
  /** Given the settings that the user has chosen here, whenever they change. */
  onChange?: (settings: Settings) => void;
}

export function RunPanel({ datasetId, reading, initial, parentId, blocked, onChange }: Props) {
  const navigate = useNavigate();
  const options = api.useQuery("get", "/api/v1/options", {}, { staleTime: Infinity });
  const [settings, setSettings] = useState<Record<string, unknown>>(initial ?? {});
  const [opened, { toggle }] = useDisclosure(initial !== undefined);
  const run = api.useMutation("post", "/api/v1/analyses", {
    onSuccess: ({ id }) => navigate(`/analyses/${id}`),
  });
  const changed = (values: Record<string, unknown>) =>
    Object.fromEntries(
      (options.data ?? [])
        .filter((option) => (values[option.name] ?? option.default) !== option.default)
        .map((option) => [option.name, values[option.name]]),
    );
  const nChanged = Object.keys(changed(settings)).length;

  function update(next: Record<string, unknown>) {
    setSettings(next);
    onChange?.(changed(next));
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    const body = { ...reading, ...changed(settings), dataset_id: datasetId, parent_id: parentId };
    run.mutate({ body });
  }

  return (
    <form onSubmit={submit} noValidate>
      <Section
        title="Run"
        description={
          blocked ??
          "The defaults suit RNA-seq counts: genes that change are grouped by the shape of their response."
        }
        actions={
          <>
            <Button
              variant="subtle"
              color="gray.7"
              leftSection={opened ? <ChevronDown /> : <ChevronRight />}
              aria-expanded={opened}
              onClick={toggle}
            >
              Settings{nChanged > 0 && ` (${nChanged} changed)`}
            </Button>
            <Button
              type="submit"
              px="xl"
              leftSection={<Play />}
              disabled={blocked !== undefined || (initial !== undefined && !options.data)}
              loading={run.isPending}
            >
              Run
            </Button>
          </>
        }
      >
        {(opened || run.error) && (
          <Stack>
            {run.error && <ErrorState title="The analysis did not start" error={run.error} />}
            {opened && (
              <Loaded query={options}>
                {(all) => <SettingsForm options={all} values={settings} onChange={update} />}
              </Loaded>
            )}
            {opened && nChanged > 0 && (
              <Group gap="xs">
                <Text c="dimmed">{plural(nChanged, "setting")} changed.</Text>
                <Button variant="default" size="xs" onClick={() => update({})}>
                  Back to the defaults
                </Button>
              </Group>
            )}
          </Stack>
        )}
      </Section>
    </form>
  );
}
