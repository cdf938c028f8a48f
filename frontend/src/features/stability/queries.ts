import { useNavigate } from "react-router";

import { api, type Schemas } from "@/api/client";
import { whileStudying } from "@/api/polling";
import { useFit } from "@/results/fit";

export const FIT = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}";

export const MORE_REFITS = 100;

/** The scores that the whole page shows or, given `resamples`, those of so many refits. */
export function useStability(resamples?: number) {
  const { path, query } = useFit().params;
  const params = { path, query: { ...query, resamples } };
  return api.useQuery("get", `${FIT}/stability`, { params }, whileStudying);
}

/** Merges or splits, and opens the analysis that results. */
export function useEdit() {
  const { params, analysis } = useFit();
  const navigate = useNavigate();
  const edit = api.useMutation("post", `${FIT}/edits`, {
    onSuccess: ({ id }) => navigate(`/analyses/${id}`),
  });
  return {
    make: (body: Partial<Schemas["NewEdit"]>) =>
      edit.mutate({ params, body: { merge: [], ...body } }),
    disabled: edit.isPending || analysis.status !== "done",
    error: edit.error,
  };
}
