import { useMutation } from "@tanstack/react-query";

import { api, type Schemas } from "@/api/client";
import { whileActive } from "@/api/polling";

export type Study = ReturnType<typeof useStudy>;

/** Background work that `request` starts. It is forgotten when `subject`, what it is of, changes. */
export function useStudy(
  subject: unknown,
  request: () => Promise<{ data?: Schemas["StudyState"] }>,
) {
  const key = JSON.stringify(subject);
  const started = useMutation({ mutationFn: (_key: string) => request() });
  const isCurrent = started.variables === key;
  const id = isCurrent ? started.data?.data?.id : undefined;
  const params = { path: { study_id: id ?? "" } };
  const query = api.useQuery(
    "get",
    "/api/v1/studies/{study_id}",
    { params },
    { ...whileActive, enabled: id !== undefined },
  );
  const cancel = api.useMutation("post", "/api/v1/studies/{study_id}/cancel");
  const state = id === undefined ? undefined : query.data;
  return {
    state,
    /** Set once there is a result to fetch. */
    doneId: state?.status === "done" ? id : undefined,
    isStarting: isCurrent && (started.isPending || query.isLoading),
    error: isCurrent ? (started.error ?? query.error ?? cancel.error ?? state?.error) : undefined,
    start: () => started.mutate(key),
    cancel: () => cancel.mutate({ params }),
  };
}
