import { useNavigate } from "react-router";

import { api, type Schemas } from "@/api/client";
import { whileStudying } from "@/api/polling";
import { useFit } from "@/results/fit";

export const FIT = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}";

export function useStability() {
  const { params } = useFit();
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
