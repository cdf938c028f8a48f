"""Clusters with planted size ratios and delays, and shuffled conditions.

Run as a module, it measures the figures of docs/conditions.md: give it a first seed, a number of
runs and, for shuffles, the folders of some data sets.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import tempomix
from tempomix.results.contrasts import contrasts_table
from tempomix.stats.simulation.counts import negative_binomial
from tests.support.public import public_counts

TIMES = np.array([0.0, 1, 2, 3, 4, 6, 8, 10])
NO_CLAIM = ["same", "unclear"]
DESIGNS = {
    "plain": {},
    "two replicates": {"n_replicates": 2},
    "crossed donors": {"donors": "crossed"},
    "nested donors": {"donors": "nested"},
    "unequal variances": {"noisier": 2.5},
    "missing cells": {"missing": 0.1},
    "shared start": {"shared_start": True},
    "other times": {"own_times": (0, 1.5, 2.5, 3.5, 5, 7, 9)},
    "not counts": {"as_logs": True},
}
# The size ratio and the delay in the mutant.
EFFECTS = {
    "same": (1, 0), "weaker": (0.5, 0), "stronger": (1.8, 0), "delayed": (1, 1),
    "advanced": (1, -1), "lost": (0, np.nan),
}  # fmt: skip


def _shapes(times):
    rise = np.maximum(times, 0) ** 3 / (np.maximum(times, 0) ** 3 + 4**3)
    pulse = (np.maximum(times, 0) / 3) ** 3 * np.exp(3 - np.maximum(times, 0))
    return np.array([rise, -rise, pulse, -pulse])


def planted(
    effects, seed, n_replicates=3, donors=None, noisier=1, missing=0, shared_start=False,
    own_times=TIMES, as_logs=False,
):  # fmt: skip
    """The matrix, the sheet and each gene's shape (4 if it is flat). Each shape has an effect."""
    rng = np.random.default_rng(seed)
    courses = [("wt", TIMES[shared_start:]), ("mut", own_times[shared_start:])]
    courses += [("start", [0.0])] * shared_start
    rows = [(c, t, r) for c, times in courses for t in times for r in range(n_replicates)]
    sheet = pd.DataFrame(rows, columns=["condition", "time", "replicate"])
    sheet.insert(0, "sample", [f"s{n:02}" for n in range(len(sheet))])
    is_mutant, times = (sheet["condition"] == "mut").to_numpy(), sheet["time"].to_numpy()
    curves = np.zeros((5, len(sheet)))
    for shape, (size, delay) in enumerate(np.nan_to_num([EFFECTS[name] for name in effects])):
        changed = size * _shapes(times - max(delay, 0))[shape]
        # A response cannot begin before the experiment, so to advance it the reference is delayed.
        usual = _shapes(times + min(delay, 0))[shape]
        curves[shape] = np.where(is_mutant, changed, usual)

    kinds = np.repeat(np.arange(5), [150, 150, 150, 150, 1400])
    spread = np.where(is_mutant, noisier, 1)
    # The genes of a cluster share a part of each sample's error, which no number of them removes.
    shifts = rng.normal(0, 0.04, curves.shape) * spread
    logs = (curves + shifts)[kinds] * rng.lognormal(0.7, 0.25, (len(kinds), 1))
    logs += rng.normal(0, 0.2, logs.shape) * spread + rng.normal(8, 1.3, (len(kinds), 1))
    if donors:
        sheet["batch"] = sheet["replicate"] + n_replicates * is_mutant * (donors == "nested")
        shape = (len(kinds), 2 * n_replicates)
        own = rng.normal(0, 0.3, shape) + rng.normal(0, 0.15, (5, shape[1]))[kinds]
        logs += own[:, sheet["batch"]]
    values = logs - 8 if as_logs else negative_binomial(2**logs, 0.005, rng)
    values = np.where(rng.random(logs.shape) < missing, np.nan, values)
    genes = pd.Index([f"g{n}" for n in range(len(kinds))], name="gene")
    matrix = pd.DataFrame(values, genes, list(sheet["sample"]))
    return matrix, sheet.drop(columns="replicate"), kinds


def judged(seed, clusters="4", **design):
    """The contrasts of one simulation, each beside the truth of most of its cluster's genes."""
    effects = np.random.default_rng([seed, 1]).choice(list(EFFECTS), 4)
    matrix, sheet, kinds = planted(effects, seed, **design)
    options = {"covariance": "VII"} if design.get("as_logs") else {"normalize": True}
    result = tempomix.fit(matrix, sheet, clusters=clusters, swaps="keep", **options).result
    tables = []
    for fit in result.fits:
        own = [kinds[result.prepared.rows[fit.labels == k + 1]] for k in range(fit.n_clusters)]
        truth = np.append(effects, "flat")[[np.bincount(k, minlength=5).argmax() for k in own]]
        size, delay = np.transpose([EFFECTS.get(name, (np.nan, np.nan)) for name in truth])
        table = contrasts_table(result, fit).assign(truth=truth, k=fit.n_clusters)
        for name, value in (("size_ratio", size), ("delay", delay)):
            holds = (table[f"{name}_lower"] <= value) & (value <= table[f"{name}_upper"])
            table[f"holds_{name}"] = np.where(np.isnan(value), np.nan, holds)
        is_unclaimed = (truth == "flat") & table["verdict"].isin(NO_CLAIM)
        tables.append(table.assign(right=(table["verdict"] == truth) | is_unclaimed))
    return pd.concat(tables)


def shuffled(sheet, seed):
    """The conditions, shuffled within each time and donor."""
    rng, blocks = np.random.default_rng(seed), [c for c in ("time", "batch") if c in sheet]
    conditions = sheet.groupby(blocks)["condition"].transform(lambda own: rng.permutation(own))
    return sheet.assign(condition=conditions).drop(columns="replicate", errors="ignore")


def claims(matrix, sheet, clusters="3-8", **options):
    """For each number of clusters, whether some cluster is said to differ."""
    result = tempomix.fit(matrix, sheet, clusters=clusters, swaps="keep", **options).result
    tables = {fit.n_clusters: contrasts_table(result, fit) for fit in result.fits}
    return {n: not table["verdict"].isin(NO_CLAIM).all() for n, table in tables.items()}


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    for folder in map(Path, sys.argv[3:]):
        counts, samples = public_counts(folder)
        if tempomix.fit(counts, samples, clusters=1).result.prepared.batch_effects:
            samples = samples.assign(batch=samples.get("batch", samples["replicate"]))
        runs = pd.DataFrame([claims(counts, shuffled(samples, seed)) for seed in seeds])
        print(folder.name, runs.mean().round(2).to_dict(), flush=True)
    if not sys.argv[3:]:
        found = pd.concat(
            judged(seed * len(DESIGNS) + n, "3-8", **design).assign(design=name)
            for n, (name, design) in enumerate(DESIGNS.items())
            for seed in seeds
        )
        found["unclear"] = (found["verdict"] == "unclear") & ~found["right"]
        measures = ["holds_size_ratio", "holds_delay", "right", "unclear"]
        print(found.query("truth != 'flat' and k >= 4")[measures].mean().round(3))
        print(found.groupby("k")[measures].mean().round(3))
        for by in ("design", "truth"):
            print(found.query("k == 4").groupby(by)[measures].mean().round(3))
        print(pd.crosstab(found["truth"].array, found["verdict"].array))
