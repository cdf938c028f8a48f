import type { MethodResponse } from "openapi-react-query";
import { createContext, use } from "react";

import { api, apiUrl, type Query } from "@/api/client";
import { formatNumber } from "@/components/format";

import type { View } from "./view";

export type Analysis = MethodResponse<typeof api, "get", "/api/v1/analyses/{analysis_id}">;
export type Score = Analysis["bic"][number];

export const FitContext = createContext<{ analysis: Analysis; score: Score; views: View[] } | null>(
  null,
);

/** The analysis on the page, and the fit of it that is selected. */
export function useFit() {
  const { analysis, score, views } = use(FitContext)!;
  const { covariance } = score;
  return {
    analysis,
    score,
    views,
    /** For `api.useQuery` on a route of the fit. */
    params: paramsOf(analysis, score),
    /** The address of a figure or a download of the fit. */
    url: (path: string, query?: Query) =>
      apiUrl(`analyses/${analysis.id}/fits/${score.n_clusters}/${path}`, { covariance, ...query }),
  };
}

/** "6 clusters", or "6 clusters, VVI". */
export function fitName({ n_clusters, covariance }: Score): string {
  return `${n_clusters} ${n_clusters === 1 ? "cluster" : "clusters"}${covariance ? `, ${covariance}` : ""}`;
}

/** Rounded down, as in the reason, so that a fit which falls short never seems to reach the bar. */
export function stabilityOf({ stability }: Score): string {
  return formatNumber(stability && Math.floor(100 * stability + 1e-9) / 100, 2);
}

function paramsOf(analysis: Analysis, { n_clusters, covariance }: Score) {
  return {
    path: { analysis_id: analysis.id, n_clusters },
    query: { covariance: covariance ?? undefined },
  };
}

export function useClustersOf(analysis: Analysis, score: Score) {
  return api.useQuery(
    "get",
    "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/clusters",
    { params: paramsOf(analysis, score) },
    { staleTime: Infinity },
  );
}

/** Each cluster's colour, size and description, and what the panels can show. */
export function useClusters() {
  const { analysis, score } = useFit();
  return useClustersOf(analysis, score);
}

/** There are none where stability was skipped, and the query then never runs. */
export function useSubclusters() {
  const { params, score } = useFit();
  return api.useQuery(
    "get",
    "/api/v1/analyses/{analysis_id}/fits/{n_clusters}/subclusters",
    { params },
    { staleTime: Infinity, enabled: hasStability(score) },
  );
}

export function hasStability({ stability }: Score): boolean {
  return typeof stability === "number";
}

/** As on the server: the recommended fit, or the one with so many clusters (the best, of several). */
export function findFit(analysis: Analysis, nClusters?: number, covariance?: string | null) {
  return analysis.bic
    .filter((score) => score.n_clusters === (nClusters ?? analysis.recommended))
    .filter((score) => !covariance || score.covariance === covariance)
    .toSorted((a, b) => Number(b.recommended) - Number(a.recommended) || b.bic - a.bic)[0];
}

/** What speaks against a fit, each as a clause. */
export function objectionsTo({ flaws, near_copies }: Score): string[] {
  const pairs = near_copies.map(([a, b]) => `${a} and ${b}`);
  const listed = pairs.slice(0, 4).join(", ") + (pairs.length > 4 ? " and other pairs" : "");
  return pairs.length > 0 ? [...flaws, `clusters ${listed} are near copies`] : flaws;
}
