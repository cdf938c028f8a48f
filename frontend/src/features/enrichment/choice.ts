import { api } from "@/api/client";
import { useCore } from "@/results/core";
import { hasStability, useFit } from "@/results/fit";
import { useOption } from "@/shell/address";

export const MATCHED = "/api/v1/analyses/{analysis_id}/gene-sets";
export const BACKGROUNDS = { expressed: "Expressed", clustered: "Clustered", all: "All" };
export const UNITS = { clusters: "Clusters", subclusters: "Sub-clusters" };
export const RATES = { "0.01": "1%", "0.05": "5%", "0.1": "10%" };

/** The collection and the test that the address names: by default, the best match to the upload. */
export function useGeneSets() {
  const { analysis, score } = useFit();
  const params = { path: { analysis_id: analysis.id } };
  const collections = api.useQuery("get", MATCHED, { params });
  const [id, choose] = useOption("sets", "");
  const [background, setBackground] = useOption("background", "expressed", BACKGROUNDS);
  const [rate, setRate] = useOption("fdr", "0.05", RATES);
  const [unit, setUnit] = useOption("test", "clusters", UNITS);
  const [core] = useCore();
  const subclusters = hasStability(score) && unit === "subclusters";
  const chosen = collections.data?.find((one) => one.id === id) ?? collections.data?.[0];
  return {
    collections,
    chosen,
    choose,
    background,
    setBackground,
    rate,
    setRate,
    unit,
    setUnit,
    /** For the routes that take gene sets. Undefined if there is nothing to test. */
    test: chosen?.n_ids_matched
      ? { gene_sets: chosen.id, background, fdr: Number(rate), subclusters, core }
      : undefined,
  };
}
