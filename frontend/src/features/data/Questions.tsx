import { Alert, Anchor, Button, Group, Stack, Text } from "@mantine/core";
import { CircleHelp, TriangleAlert } from "lucide-react";

import type { Schemas } from "@/api/client";
import { plural } from "@/components/format";
import { ErrorState } from "@/components/States";

import { type Dataset, type Draft, NO_SAMPLE_SETTINGS } from "./draft";
import { CHECKS_ID } from "./SampleChecks";

const TITLES: Record<string, string> = {
  time: "When was each sample taken?",
  values: "What kind of values are these?",
  normalization: "Should sequencing depth be corrected for?",
  orientation: "Are the samples in rows?",
  swap: "Were these samples swapped?",
  length: "How long are the transcripts?",
  numbers: "How are the numbers written?",
};

interface Props {
  dataset: Dataset;
  draft: Draft;
  verdicts: Schemas["Verdict"][];
}

/** All that must be seen before the run: what stops it, what is asked, and what is amiss. */
export function Questions({ dataset, draft, verdicts }: Props) {
  const warnings = dataset.warnings.filter((warning) => warning !== dataset.problem);
  return (
    <>
      {dataset.problem && <ErrorState title="This cannot be run yet" error={dataset.problem} />}
      {dataset.questions.map(({ topic, text, choices = [] }) => (
        <Alert key={text} icon={<CircleHelp />} title={TITLES[topic] ?? "A question"}>
          <Text maw={1000}>{text}</Text>
          <Group gap="xs" mt={choices.length > 0 ? "sm" : 0}>
            {choices.map(({ label, settings }, index) => (
              <Button
                key={label}
                size="xs"
                variant={index === 0 ? "filled" : "default"}
                onClick={() =>
                  draft.change({ ...(topic === "orientation" && NO_SAMPLE_SETTINGS), ...settings })
                }
              >
                {label}
              </Button>
            ))}
          </Group>
        </Alert>
      ))}
      {warnings.length + verdicts.length > 0 && (
        <Alert color="yellow" icon={<TriangleAlert />} py="xs" role="status">
          <Stack gap={4}>
            {warnings.map((warning) => (
              <Text key={warning}>{warning}</Text>
            ))}
            {verdicts.length > 0 && (
              <Text>
                The quality checks flag {plural(verdicts.length, "sample")}.{" "}
                <Anchor
                  component="button"
                  onClick={() => document.getElementById(CHECKS_ID)?.scrollIntoView()}
                >
                  See the checks
                </Anchor>
              </Text>
            )}
          </Stack>
        </Alert>
      )}
    </>
  );
}
