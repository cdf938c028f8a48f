"""The work of `tempomix fit`, which checks every input before it begins."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tempomix.errors import InputError
from tempomix.experiment.reading.build import require_answers
from tempomix.experiment.settings.analysis import Settings
from tempomix.export.files import saved_files, saved_names
from tempomix.export.findings import USUAL_TABLES
from tempomix.io.gene_sets.sets import read_gene_sets
from tempomix.io.output_folder import OutputFolder
from tempomix.python_api.analysis import Analysis
from tempomix.python_api.fitting import analyse, read_experiment
from tempomix.results.sweep import with_model
from tempomix.studies.enrichment.overlaps import require_matches
from tempomix.studies.enrichment.study import ENRICHMENT
from tempomix.studies.kinds import InstantStudy, RepeatedStudy, Study
from tempomix.studies.registry import declared, study_named


def fit_and_save(
    files: tuple[list[Path], Path | None, Path | None],
    settings: Settings,
    gene_sets: Path | None,
    repeats: dict[str, int | None],
    out: Path,
    show: Callable[[float, str], None],
) -> Analysis:
    """`repeats` names the studies to run, each with how often, or None for its default."""
    asked = [study_named(name, RepeatedStudy) for name in repeats]
    collection = read_gene_sets(gene_sets) if gene_sets else None
    experiment = read_experiment(*files, settings)
    require_answers(experiment)
    settings = with_model(experiment, settings)
    for study in asked:
        if reason := study.obstacle(experiment, settings):
            raise InputError(reason)
    studies: list[Study[Any]] = [
        s for s in declared(InstantStudy) if not s.obstacle(experiment, settings)
    ]
    if collection:
        require_matches(experiment, collection)
        studies.append(ENRICHMENT)
    folder = OutputFolder(out, "analysis")
    tables = [name for study in (*asked, *studies) for name in study.tables]
    folder.require_free(saved_names([*USUAL_TABLES, *tables]))

    analysis = analyse(experiment, settings, lambda now: show(now.fraction, now.message))
    try:
        if collection:
            analysis = analysis.with_gene_sets(collection)
        for name, n_repeats in repeats.items():
            show(1, f"Running the {name} study")
            analysis = analysis.with_study(name, n_repeats)
    finally:  # A study that fails or is interrupted must not cost the fit.
        show(1, "Writing the results")
        folder.replace(saved_files(analysis))
    return analysis
