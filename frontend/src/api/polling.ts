type Job = { status: string } | null | undefined;

interface Polled<Data> {
  state: { data?: Data; dataUpdateCount: number };
}

export function isActive(job: Job): boolean {
  return job?.status === "queued" || job?.status === "running";
}

/** A small job ends in a moment, so the first looks come quickly. */
function pause(job: Job, nLooks: number): number | false {
  return isActive(job) && (nLooks < 7 ? 70 : 300);
}

/** Query options that ask again for as long as the answer is queued or running. */
export const whileActive = {
  refetchInterval: ({ state }: Polled<Job>) => pause(state.data, state.dataUpdateCount),
};

/** The same, for an answer that holds a study. */
export const whileStudying = {
  refetchInterval: ({ state }: Polled<{ study?: Job }>) =>
    pause(state.data?.study, state.dataUpdateCount),
};
