import { queryOptions } from "@tanstack/react-query";

import { api, client, type Schemas } from "@/api/client";
import { useFit } from "@/results/fit";

export type GeneQuery = Schemas["GeneQuery"];
export type Gene = Schemas["GeneRow"];

export const PAGE_SIZE = 100;

const GENES = "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/genes";

export function useGene(row: number | undefined) {
  const { params } = useFit();
  return api.useQuery(
    "get",
    `${GENES}/{row}`,
    { params: { ...params, path: { ...params.path, row: row ?? 0 } } },
    { enabled: row !== undefined, staleTime: Infinity },
  );
}

export function useGeneSearch(filter: GeneQuery) {
  const { params } = useFit();
  return {
    /** Query options for one page of the matches. */
    page: (page: number) =>
      queryOptions({
        queryKey: ["genes", params, filter, page],
        queryFn: async ({ signal }) => {
          const body = { ...filter, offset: page * PAGE_SIZE, limit: PAGE_SIZE };
          const { data } = await client.POST(`${GENES}/search`, { params, body, signal });
          return data as Schemas["GenePage"];
        },
        staleTime: Infinity,
      }),
    async text(format: "ids" | "tsv") {
      const body = { ...filter, format };
      return (await client.POST(`${GENES}/search`, { params, body, parseAs: "text" })).data ?? "";
    },
  };
}
