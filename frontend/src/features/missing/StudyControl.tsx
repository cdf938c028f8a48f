import { Button } from "@mantine/core";

import { isActive } from "@/api/polling";
import { JobProgress } from "@/components/JobProgress";
import { ErrorState } from "@/components/States";

import type { Study } from "./useStudy";

/** The button that starts a study, which gives way to its progress and then to its result. */
export function StudyControl({ study, label }: { study: Study; label: string }) {
  const { state } = study;
  if (state && isActive(state)) {
    return (
      <JobProgress fraction={state.progress} message={state.message} onCancel={study.cancel} />
    );
  }
  if (study.doneId) return null;
  return (
    <>
      {study.error && <ErrorState error={study.error} />}
      <div>
        <Button variant="default" size="xs" loading={study.isStarting} onClick={study.start}>
          {label}
        </Button>
      </div>
    </>
  );
}
