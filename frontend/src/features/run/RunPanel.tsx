import { Anchor, Button, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight, Play } from "lucide-react";
import { type FormEvent } from "react";
import { useNavigate } from "react-router";

import { api } from "@/api/client";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { LabelInputs, useNewLabels } from "@/features/library/Labels";
import type { Analysis } from "@/results/fit";

import { SettingsForm } from "./SettingsForm";

export type Settings = Partial<Analysis["settings"]>;

interface Props {
  datasetId: string;
  /** All of them, including those that the rest of the page edits. */
  settings: Settings;
  onChange: (settings: Settings) => void;
  parentId?: string;
  /** Why the analysis cannot be run yet. */
  blocked?: string;
  defaultOpened?: boolean;
}

export function RunPanel(props: Props) {
  const { datasetId, settings, onChange, parentId, blocked, defaultOpened } = props;
  const navigate = useNavigate();
  const options = api.useQuery("get", "/api/v1/options", {}, { staleTime: Infinity });
  const [labels, setLabels] = useNewLabels();
  const [opened, { toggle }] = useDisclosure(defaultOpened);
  const run = api.useMutation("post", "/api/v1/analyses", {
    onSuccess: ({ id }) => navigate(`/analyses/${id}`),
  });
  const changed = (options.data ?? []).filter(
    (option) => (settings[option.name as keyof Settings] ?? option.default) !== option.default,
  );

  function submit(event: FormEvent) {
    event.preventDefault();
    run.mutate({ body: { ...settings, ...labels, dataset_id: datasetId, parent_id: parentId } });
  }

  function restoreDefaults() {
    onChange({ ...settings, ...Object.fromEntries(changed.map(({ name }) => [name, undefined])) });
  }

  return (
    <form onSubmit={submit} noValidate>
      <Section
        title="Run"
        description={
          blocked ?? "By default, the genes that change are grouped by the shape of their response."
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
              Settings
            </Button>
            <Button
              type="submit"
              px="xl"
              leftSection={<Play />}
              disabled={blocked !== undefined}
              loading={run.isPending}
            >
              Run
            </Button>
          </>
        }
      >
        {(run.error || changed.length > 0 || opened) && (
          <Stack>
            {run.error && <ErrorState title="The analysis did not start" error={run.error} />}
            {changed.length > 0 && (
              <Group gap="xs">
                <Text c="dimmed">Changed: {changed.map((option) => option.title).join("; ")}.</Text>
                <Anchor component="button" type="button" onClick={restoreDefaults}>
                  Back to the defaults
                </Anchor>
              </Group>
            )}
            {opened && (
              <>
                <LabelInputs labels={labels} onChange={setLabels} />
                <Loaded query={options}>
                  {(all) => <SettingsForm options={all} values={settings} onChange={onChange} />}
                </Loaded>
              </>
            )}
          </Stack>
        )}
      </Section>
    </form>
  );
}
