import { queryOptions } from "@tanstack/react-query";
import type { Data, Layout } from "plotly.js";

import { request } from "@/api/client";

export interface PlotlyFigure {
  data: Data[];
  layout: Partial<Layout>;
}

/** Its own chunk, which loads while the rest of the page is already in use. */
export const plotly = import("plotly.js-cartesian-dist-min").then((module) => module.default);

/** A figure made by the server. With a body, it is asked for by POST. */
export function figureQuery(url: string, body?: unknown) {
  const init = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return queryOptions({
    queryKey: ["figure", url, body],
    queryFn: async ({ signal }): Promise<PlotlyFigure> =>
      (await request(new Request(url, body ? { ...init, signal } : { signal }))).json(),
    staleTime: Infinity,
    structuralSharing: false,
  });
}
