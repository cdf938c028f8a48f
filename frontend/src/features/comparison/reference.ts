import { useFit } from "@/results/fit";
import { useAddress } from "@/shell/address";

export const ANALYSIS = "/api/v1/analyses/{analysis_id}";
export const FIT = `${ANALYSIS}/fits/{n_clusters}`;

/** What the fit is compared with, under the names that the server takes. */
export type Reference = {
  classes?: string;
  column?: string;
  other?: string;
  other_clusters?: number;
};

export function useReference() {
  const { params: address, change } = useAddress();
  const { params } = useFit();
  const reference: Reference = {
    classes: address.get("classes") ?? undefined,
    column: address.get("column") ?? undefined,
    other: address.get("other") ?? undefined,
    other_clusters: Number(address.get("other_clusters")) || undefined,
  };
  return {
    reference,
    isChosen: Boolean(reference.classes ?? reference.other),
    /** For a route of the fit that takes a reference. */
    params: { path: params.path, query: { ...params.query, ...reference } },
    choose: ({ classes, column, other, other_clusters }: Reference) =>
      change({ classes, column, other, other_clusters }),
  };
}
