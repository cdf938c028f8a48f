"""From format 1, of Tempomix 0.1.0, to format 2."""

from typing import Any

from tempomix.io.dataset import Dataset
from tempomix.notes import Note
from tempomix.preparation.gene_tests import GeneTests
from tempomix.results.fits import new_cluster_ids, new_fit_id
from tempomix.results.provenance import fitting_methods
from tempomix.results.result import Fit, Result
from tempomix.server.store.outline import Outline
from tempomix.server.store.upgrades.format_1_analysis import Format1Analysis

_BANDS = Note("bands", "Bands are pointwise 95% confidence intervals of a cluster's curve.")

Plain = dict[str, Any]

_SETTINGS = {
    "length_correction": False,
    "swaps": "keep",
    "reference": None,
    "cluster_on": "response",
    "min_stability": 0.0,
}
"""What format 1 did, in the settings that it lacked."""
_REPEATED_STUDIES = {
    # Stability was another measure then, whose refits must never be taken for today's.
    "stability": ("stability-0.1", "n_resamples"),
    "multiple imputation": ("multiple-imputation", "n_draws"),
}
_STUDIES_OF_SETTINGS = ("imputation", "method comparison")


def row(table: str, columns: Plain) -> Plain:
    if table == "jobs" and (outline := columns["outline"]):
        scores, advice = list(map(_score, outline["scores"])), _advice(outline["recommendation"])
        added = {"scores": scores, "recommendation": advice, "reference": None}
        return columns | {"outline": outline | added}
    if table == "analyses":
        return columns | {"settings": columns["settings"] | _SETTINGS}
    if table == "studies" and columns["kind"] in _STUDIES_OF_SETTINGS:
        return columns | {"parameters": columns["parameters"] | _SETTINGS}
    if table == "studies" and columns["kind"] in _REPEATED_STUDIES:
        asked, (kind, count) = columns["parameters"], _REPEATED_STUDIES[columns["kind"]]
        repeats = {"fit_id": new_fit_id(**asked["fit"]), "n_repeats": asked[count]}
        return columns | {"kind": kind, "parameters": repeats}
    if table == "cluster_names":
        fit_id = new_fit_id(columns["n_clusters"], columns["covariance"])
        cluster_id = new_cluster_ids(fit_id, columns["cluster"])[-1]
        return {name: columns[name] for name in ("analysis_id", "name", "note")} | {
            "cluster_id": cluster_id
        }
    return columns


def value(kind: Any, plain: Any, context: Any) -> Any:
    if kind is Dataset:
        # The lengths were not kept, nor the number of transcripts that were summed.
        return plain | {"are_transcripts": False, "n_summed": 0, "length_scaled": None}
    if kind is Result:
        return _result(plain, *context)
    return _fit(plain, context) if kind is Fit else plain


def _score(score: Plain) -> Plain:
    flaws = [vars(Note("format 1", text)) for text in score["flaws"]]
    fit_id = new_fit_id(score["n_clusters"], score["covariance"])
    return score | {"id": fit_id, "flaws": flaws, "stability": None}


def _advice(recommendation: Plain) -> Plain:
    return recommendation | {"rule": None}


def _fit(fit: Plain, result: Result) -> Plain:
    score = _score(fit["score"])
    return fit | {
        "score": score,
        "cluster_ids": new_cluster_ids(score["id"], score["n_clusters"]),
        "methods": fitting_methods(result.prepared, result.settings, score["covariance"], _BANDS),
        "stability": None,
        "subclusters": None,
    }


def _result(result: Plain, outline: Outline, dataset: Dataset) -> Plain:
    experiment, old = result["experiment"], dict(result["prepared"])
    design = {name.replace("cell", "group"): part for name, part in old["layout"]["design"].items()}
    # Its conditions stay in alphabetical order, and none of them was a reference.
    old["layout"] = old["layout"] | {"design": design, "reference": None}
    old["cluster_on"] = "response"
    old["tests"] = GeneTests.untested(len(old["status"]), len(old["layout"]["conditions"]))
    scaled, scale, texts = old.pop("scaled"), old.pop("scale"), old.pop("notes")
    values = dataset.values if "values" in outline.as_uploaded else experiment["values"]
    analysis = Format1Analysis(experiment | {"values": values}, result["settings"], old, outline)
    n_own = len(texts) - len(result["edits"])
    return result | {
        "experiment": experiment
        | {"noun": "gene", "methods": analysis.imputation(), "verdicts": [], "reference": None},
        "settings": result["settings"] | _SETTINGS,
        "recommendation": _advice(result["recommendation"]),
        "prepared": old | analysis.decisions() | {"notes": analysis.notes(texts[:n_own])},
        "scaled": scaled,
        "scale": scale,
        "notes": [Note("edit", text) for text in texts[n_own:]],
        "versions": {"Tempomix": outline.software_version},
    }
