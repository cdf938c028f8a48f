"""What an analysis of format 1 decided but did not store, worked out from what it did store.

The rules here are those of Tempomix 0.1.0, and do not follow later changes.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from tempomix.io.gene_names import find_genes
from tempomix.models.registry import model_named
from tempomix.notes import Note
from tempomix.preparation.batches import batch_effects
from tempomix.preparation.prepared import BatchEffects, Status, log_like, pool_values
from tempomix.preparation.transforms import is_constant
from tempomix.server.store.outline import Outline
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.ordering import by_sample
from tempomix.stats.pooling import pool
from tempomix.stats.testing.change import ChangeTest
from tempomix.stats.testing.false_discovery import chances_of_flatness
from tempomix.stats.testing.value_change import ValueChangeTest
from tempomix.wording import counted

_RATIOS = (
    "Size factors were estimated by the median of ratios ([Anders and Huber 2010]; over the least "
    "variable half, quarter or eighth of the genes, if one of those was flat)"
)
_ADVICE = "To drop weak responses, set a least fold change."


class Format1Analysis:
    def __init__(
        self,
        experiment: dict[str, Any],
        settings: dict[str, Any],
        prepared: dict[str, Any],
        outline: Outline,
    ) -> None:
        self.experiment, self.settings = SimpleNamespace(**experiment), SimpleNamespace(**settings)
        self.prepared, self.outline = SimpleNamespace(**prepared), outline
        self.kind, self.rows = experiment["value_kind"], prepared["rows"]
        self.columns = prepared["layout"]["columns"]
        self.design = Design(**prepared["layout"]["design"])
        self.samples = [experiment["samples"][column] for column in self.columns]
        self.has_covariance = outline.scores[0].covariance is not None
        self.is_tested = np.isfinite(prepared["q_values"]).any()

    def decisions(self) -> dict[str, Any]:
        offset = self._log_offset()
        return {
            "value_kind": self.kind,
            "noun": "gene",
            "shaping": self._shaping(),
            "chances_of_flatness": self._chances_of_flatness(),
            "batch_effects": self._batch_effects(offset),
            "no_change": self.outline.recommendation.no_change,
            "log_offset": offset,
            "transform": self._transform(),
            "curve": self._curve(),
            "degree": self.settings.degree,
            "methods": [self._normalization(), *[self._test()] * bool(self.is_tested)],
        }

    def notes(self, texts: list[str]) -> list[Note]:
        """The one note that ended in advice stood first, or after that on sequencing depth."""
        notes, settings = [Note("format 1", text) for text in texts], self.settings
        is_unreplicated = self.design.n_groups == len(self.samples)
        if self.kind != "counts" and is_unreplicated and not self.is_tested:
            is_labelled = any(s["batch"] or s["replicate"] for s in self.experiment.samples)
            if is_labelled or "standardize" in self._transform():
                asked_for_depth = bool(settings.normalize or settings.control_genes)
                notes[self.kind == "continuous" and asked_for_depth] = Note(
                    "not tested",
                    "There are no replicates, and a test against a smooth curve would not have "
                    "told flat genes from real patterns here, so none was applied.",
                    _ADVICE,
                )
        return notes

    def imputation(self) -> list[Note]:
        """Its note was followed by one on how auto chose, and those on empty samples and genes."""
        if self.experiment.filled is None:
            return []
        missing = np.isnan(self.experiment.values)
        followers = [
            self.settings.impute == "auto",
            missing.all(axis=0).any(),
            missing[:, self.columns].all(axis=1).any(),
        ]
        return [Note("imputed", self.experiment.notes[-1 - sum(followers)])]

    def _shaping(self) -> IntArray:
        """BIC's penalty gives away how many genes were fitted. They were the most significant."""
        score = self.outline.scores[0]
        penalty = (score.bic_log_likelihood or score.log_likelihood) - score.bic
        n_shaping = round(np.exp(2 * penalty / score.n_parameters))
        failed = self.prepared.status[self.rows] != Status.CLUSTERED
        only_passed = self.has_covariance and n_shaping <= np.count_nonzero(~failed)
        constant = is_constant(self.prepared.profiles[self.rows].T) & self.has_covariance
        ranked = np.lexsort([self.prepared.q_values[self.rows], failed & only_passed, constant])
        return np.sort(ranked[:n_shaping])

    def _chances_of_flatness(self) -> FloatArray:
        """From p-values that undo the Benjamini-Hochberg adjustment, as far as it can be undone."""
        q_values = self.prepared.q_values
        ranked = np.argsort(q_values)[: np.isfinite(q_values).sum()]
        p_values = q_values[ranked] * np.arange(1, len(ranked) + 1) / len(ranked)
        chances = np.full(len(q_values), np.nan)
        chances[ranked] = chances_of_flatness(p_values)
        return chances[self.rows]

    def _batch_effects(self, offset: float) -> BatchEffects | None:
        """They are estimated again, if the stored profiles show that there were any."""
        values, design = by_sample(self.experiment.values, self.rows, self.columns), self.design
        factors, stored = self.prepared.size_factors, self.prepared.profiles[self.rows].T
        levels, shift = values / factors[:, None], None if self.kind == "continuous" else offset
        if self.kind == "counts":
            pooled = pool(values, factors[:, None], design, np.zeros(len(self.rows)))
        else:
            pooled = pool_values(levels, design, None, shift)
        if np.allclose(log_like(pooled.means, shift), stored, 1e-5, 1e-5, equal_nan=True):
            return None
        role = "batch" if len({sample["batch"] for sample in self.samples}) > 1 else "replicate"
        batches = np.unique([sample[role] or "" for sample in self.samples], return_inverse=True)[1]
        if self.kind == "counts":
            means = pooled.counts.sum(axis=0) / pooled.exposures.sum(axis=0)
            change = ChangeTest(values, means, factors, design).run(batches)
        else:
            change = ValueChangeTest(log_like(levels, shift), design).run(batches)
        return batch_effects(batches, change, np.arange(len(self.rows)), len(self.rows), neutral=0)

    def _log_offset(self) -> float:
        if self.kind == "counts":
            return 0.5
        values = self.experiment.values[:, self.columns]
        return min(1.0, float(np.median(values[values > 0]))) if (values == 0).any() else 0.0

    def _transform(self) -> str:
        is_logged, has_shape = self.kind == "continuous", self.design.n_groups > 2
        default = [["log", "log-standardize"], ["none", "standardize"]][is_logged][has_shape]
        return (self.settings.transform or default) if self.has_covariance else "log"

    def _curve(self) -> str:
        if self.settings.curve != "auto":
            return self.settings.curve
        if model_named(self.settings.model).scale == "counts":
            return "polynomial"
        return "spline" if self.design.n_times > 16 and not self.has_covariance else "points"

    def _normalization(self) -> Note:
        if np.all(self.prepared.size_factors == 1):
            return Note.of("no size factors")
        if names := self.settings.control_genes:
            genes, column = self.experiment.genes, self.experiment.symbol_column
            rows, _ = find_genes(names, genes["gene"], genes[column] if column else None)
            return Note.worded("format 1", f"{_RATIOS} from {counted(len(rows), 'control gene')}.")
        for field, code in ("size_factor", "given size factors"), ("library_size", "library sizes"):
            if all(sample[field] for sample in self.samples):
                return Note.of(code)
        return Note.worded("format 1", f"{_RATIOS} before any gene was set aside.")

    def _test(self) -> Note:
        test = (
            "a quasi-likelihood F test ([Lund et al. 2012])"
            if self.kind == "counts"
            else "an F test"
        )
        return Note.worded(
            "format 1",
            f"Genes were tested for change across time points"
            f"{' and conditions' * (self.design.n_conditions > 1)} by {test} with variances shrunk "
            "by empirical Bayes ([Smyth 2004]), with control of the false discovery rate "
            "([Benjamini and Hochberg 1995]).",
        )
