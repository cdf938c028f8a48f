"""What the benchmarks run on. Simulated inputs get a fresh seed in every invocation."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tempomix.experiment.example import as_experiment, write_simulation
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.dataset import read_dataset
from tempomix.stats.simulation.counts import Simulation, realistic_experiment, thesis_design

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"
SMALL, TENTH, LARGE, HUGE = "5,000 × 24", "6,000 × 48", "60,000 × 48", "250,000 × 120"
THESIS = "thesis, 6,000 × 5"
REAL = ("fission_stress", "zebrafish_mzsox", "human_tcell", "fly_embryo")
_REALISTIC: dict[str, dict[str, Any]] = {
    SMALL: {"n_genes": 5000},
    TENTH: {"n_genes": 6000, "n_conditions": 2},
    LARGE: {"n_genes": 60_000, "n_conditions": 2},
    HUGE: {"n_genes": 250_000, "n_conditions": 2, "times": range(15), "n_replicates": 4},
}

VARIANTS = {
    **{f"{model}, 2-6": {"model": model} for model in ("fold-change", "level", "gaussian")},
    **{
        f"level, 2-6, {algorithm}": {"model": "level", "algorithm": algorithm}
        for algorithm in ("em", "emqn5", "emqn10", "direct")
    },
}
"""Each model and algorithm but the default, as settings."""


@dataclass
class Input:
    name: str
    """One of the names above, or a folder of the public data."""
    seed: int
    scratch: Path

    @cached_property
    def simulation(self) -> Simulation | None:
        if self.name == THESIS:
            return thesis_design(n_genes=6000, seed=self.seed)
        if self.name in _REALISTIC:
            return realistic_experiment(**_REALISTIC[self.name], seed=self.seed)
        return None

    @cached_property
    def files(self) -> tuple[Path, Path]:
        """The matrix and its sample sheet."""
        if self.simulation:
            return write_simulation(self.simulation, self.scratch)
        folder = PUBLIC_DATA / self.name
        matrices = [folder / "counts.tsv.gz", folder / "values.tsv.gz"]
        return next(filter(Path.exists, matrices), matrices[0]), folder / "samples.tsv"

    @cached_property
    def experiment(self) -> Experiment:
        if self.simulation:
            return as_experiment(self.simulation)
        return build_experiment(read_dataset(*self.files), Settings())

    @cached_property
    def gene_sets(self) -> Path:
        """A GMT file of 1,000 random sets."""
        genes, rng = self.experiment.genes["gene"].to_numpy(), np.random.default_rng(self.seed)
        lines = ("\t".join([f"set{n}", "", *rng.choice(genes, 80)]) for n in range(1000))
        (self.scratch / "sets.gmt").write_text("\n".join(lines))
        return self.scratch / "sets.gmt"

    def agreement(self, rows: np.ndarray, labels: np.ndarray) -> str:
        """The ARI of these genes' labels with the truth, if that is known; flat genes aside."""
        from sklearn.metrics import adjusted_rand_score

        if not self.simulation:
            return ""
        truth = self.simulation.labels[rows]
        return f"ARI {adjusted_rand_score(truth[truth > 0], labels[truth > 0]):.3f}"
