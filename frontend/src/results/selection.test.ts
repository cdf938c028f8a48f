import { expect, test, vi } from "vitest";

import { atAddress } from "@/shell/atAddress";

import { type Analysis, findFit } from "./fit";
import { type Selection, toQuery, useSelection } from "./selection";

// The client takes its address from the document, which these tests do without.
vi.mock("@/api/client", () => ({}));

function after(search: string, changes: Selection) {
  const link = atAddress(search, useSelection).linkTo(changes);
  return { path: link.pathname, ...Object.fromEntries(new URLSearchParams(link.search)) };
}

const path = "/analyses/a1/panels";

test("the address is read, and what is not a whole number is passed over", () => {
  const selection = atAddress("clusters=6&cluster=2x&gene=0&genes=a%0Ab", useSelection);
  expect(selection).toMatchObject({ nClusters: 6, cluster: undefined, gene: 0, genes: ["a", "b"] });
});

test("another fit forgets the cluster and the zoom, and keeps the gene", () => {
  const search = "clusters=6&covariance=VVI&cluster=5&rows=1-9&gene=7";
  expect(after(search, { fit: { n_clusters: 3 } })).toEqual({ path, clusters: "3", gene: "7" });
});

test("a cluster is chosen together with the fit on show", () => {
  const query = toQuery({ cluster: 2 }, { n_clusters: 6, covariance: "EEE" });
  expect(query).toMatchObject({ cluster: 2, clusters: 6, covariance: "EEE" });
});

test("a fit and one of its clusters can be chosen at once", () => {
  const query = toQuery({ fit: { n_clusters: 4 }, cluster: 3 }, { n_clusters: 6 });
  expect(query).toMatchObject({ cluster: 3, clusters: 4 });
});

test("an old search does not hide the genes that are asked for", () => {
  expect(after("search=hsp&show=misfit", { view: "genes", genes: ["a", "b"] })).toEqual({
    path: "/analyses/a1/genes",
    genes: "a\nb",
  });
});

test("a change of view alone keeps the search", () => {
  expect(after("search=hsp", { view: "panels" })).toEqual({ path, search: "hsp" });
});

test("a fit is found by its number: the recommended one, or else the best of several", () => {
  const bic = [
    { id: "a", n_clusters: 2, covariance: "EII", bic: -9, recommended: false },
    { id: "b", n_clusters: 2, covariance: "VVV", bic: -7, recommended: false },
    { id: "c", n_clusters: 3, covariance: "EII", bic: -5, recommended: true },
    { id: "d", n_clusters: 3, covariance: "VVV", bic: -1, recommended: false },
  ];
  const analysis = { bic, recommended: 3 } as Analysis;
  const found = [findFit(analysis), findFit(analysis, 2), findFit(analysis, 3, "VVV")];
  expect(found.map((fit) => fit?.id)).toEqual(["c", "b", "d"]);
  expect(findFit(analysis, 4)).toBeUndefined();
});
