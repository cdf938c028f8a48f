import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { client, type Schemas } from "@/api/client";
import { isActive } from "@/api/polling";

import { JobProgress } from "./JobProgress";
import { Section } from "./Section";
import { ErrorState, Loaded } from "./States";

interface Props {
  title: string;
  description: string;
  /** The label of the button that starts it. */
  verb: string;
  /** Polls the study, which is null until it has been started. */
  query: {
    data: { study: Schemas["StudyState"] | null } | undefined;
    error: unknown;
    refetch: () => unknown;
  };
  start: () => Promise<unknown>;
  /** Whether the analysis is done, as a study of it needs. */
  isPossible: boolean;
  /** Shown once the study is done. */
  children: ReactNode;
}

/** A section for background work: its button, then its progress, then what it found. */
export function StudySection({ verb, query, start, isPossible, children, ...heading }: Props) {
  const action = useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSuccess: () => query.refetch(),
  });
  const study = query.data?.study;
  const failure = action.error ?? study?.error;
  const button = (
    <Button
      size="xs"
      loading={action.isPending}
      disabled={!isPossible}
      onClick={() => action.mutate(start)}
    >
      {verb}
    </Button>
  );
  const cancel = (study_id: string) =>
    action.mutate(() =>
      client.POST("/api/v1/studies/{study_id}/cancel", { params: { path: { study_id } } }),
    );
  const isDone = study?.status === "done";
  return (
    <Section {...heading} actions={query.data && !isActive(study) && !isDone && button}>
      {failure && <ErrorState error={failure} />}
      <Loaded query={query} height={24}>
        {() =>
          isDone ? (
            children
          ) : study && isActive(study) ? (
            <JobProgress
              fraction={study.progress}
              message={study.message || "Running"}
              onCancel={() => cancel(study.id)}
            />
          ) : (
            <Text>
              {isPossible
                ? "Not run yet. It runs in the background, so you can go on exploring."
                : "This needs an analysis that has run to its end."}
            </Text>
          )
        }
      </Loaded>
    </Section>
  );
}
