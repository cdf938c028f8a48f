import { api, queryClient, type Schemas } from "@/api/client";

export type Entry = Schemas["AnalysisSummary"];

export function about(entry: Entry) {
  return { params: { path: { analysis_id: entry.id } } };
}

const refresh = {
  onSuccess: () =>
    queryClient.invalidateQueries({
      predicate: ({ queryKey }) =>
        /^\/api\/v1\/analyses(\/\{analysis_id\})?$/.test(`${queryKey[1]}`),
    }),
};

/** Each change fetches the list, and any analysis that is open, again. */
export function useChanges() {
  return {
    edit: api.useMutation("patch", "/api/v1/analyses/{analysis_id}", refresh),
    cancel: api.useMutation("post", "/api/v1/analyses/{analysis_id}/cancel", refresh),
    trash: api.useMutation("delete", "/api/v1/analyses/{analysis_id}", refresh),
    restore: api.useMutation("post", "/api/v1/analyses/{analysis_id}/restore", refresh),
    emptyTrash: api.useMutation("delete", "/api/v1/trash", refresh),
  };
}

export type Changes = ReturnType<typeof useChanges>;
