import { use } from "react";
import { useParams } from "react-router";

import type { Query } from "@/api/client";
import { useAddress } from "@/shell/address";

import { FitContext } from "./fit";

/** What all views have in common. To clear a part, select it as undefined. */
export interface Selection {
  /** The id of a tab. */
  view?: string;
  fit?: { n_clusters: number; covariance?: string | null };
  cluster?: number;
  /** Such as 3a. It goes with its cluster. */
  subcluster?: string;
  /** A row of the upload, from 0, since ids may repeat. Selecting one opens its view. */
  gene?: number;
  /** Ids or symbols. */
  genes?: string[];
}

export function toQuery(changes: Selection, shown: Selection["fit"]): Query {
  const { view, fit, genes, ...numbers } = changes;
  return {
    // A cluster's number means nothing in another fit: choosing one names the fit, and choosing
    // a fit forgets the cluster.
    ...(changes.cluster && { clusters: shown?.n_clusters, covariance: shown?.covariance }),
    ...("fit" in changes && {
      clusters: fit?.n_clusters,
      covariance: fit?.covariance,
      cluster: undefined,
      subcluster: undefined,
      rows: undefined,
    }),
    // The heatmap's zoom and the sub-cluster give way to a new choice of cluster.
    ...("cluster" in changes && { rows: undefined, subcluster: undefined }),
    // An old search must not hide the genes that have just been asked for.
    ...((genes || (view && "cluster" in changes)) && {
      search: undefined,
      show: undefined,
      differ: undefined,
    }),
    ...("genes" in changes && { genes: genes?.join("\n") }),
    ...numbers,
  };
}

export function useSelection() {
  const { analysisId } = useParams();
  const shown = use(FitContext)?.score;
  const { params, to, change } = useAddress();
  const number = (name: string) =>
    /^\d+$/.test(params.get(name) ?? "") ? Number(params.get(name)) : undefined;
  const pathOf = ({ view }: Selection) => view && `/analyses/${analysisId}/${view}`;
  return {
    nClusters: number("clusters"),
    covariance: params.get("covariance"),
    cluster: number("cluster"),
    subcluster: (params.has("cluster") && params.get("subcluster")) || undefined,
    gene: number("gene"),
    get genes() {
      return params.get("genes")?.split("\n");
    },
    select: (changes: Selection) => change(toQuery(changes, shown), { path: pathOf(changes) }),
    /** The target of a link that selects. */
    linkTo: (changes: Selection) => to(toQuery(changes, shown), pathOf(changes)),
  };
}
