export function isActive(job: { status: string } | null | undefined): boolean {
  return job?.status === "queued" || job?.status === "running";
}

/** Query options that ask again for as long as the answer is queued or running. */
export const whileActive = {
  refetchInterval: (query: { state: { data?: { status: string } | null } }) =>
    isActive(query.state.data) ? 300 : (false as const),
};
