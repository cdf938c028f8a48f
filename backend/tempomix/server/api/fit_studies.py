"""The repeated studies of one fit, as the workers have run them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from fastapi import Depends, Query

from tempomix.server.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep
from tempomix.server.jobs.client import StudyState
from tempomix.server.store.errors import Conflict
from tempomix.studies.kinds import MOST_REPEATS, Former, Outcome, RepeatedStudy, Repeats, Study
from tempomix.studies.registry import declared

Run: TypeAlias = RepeatedStudy[Outcome] | Former[Outcome]
RepeatsQuery = Annotated[int | None, Query(ge=1, le=MOST_REPEATS, description="By default, 20.")]


@dataclass
class FitStudies:
    jobs: JobsDep
    analysis: AnalysisDep
    result: ResultDep
    fit: FitDep

    def start(self, study: RepeatedStudy[Any], n_repeats: int | None) -> StudyState:
        study.require_possible(self.result)
        return self.jobs.start(study.work, self.analysis, study.repeats_of(self.fit, n_repeats))

    def look_up(
        self, study: RepeatedStudy[Outcome], n_repeats: int | None
    ) -> tuple[StudyState | None, Outcome | None]:
        """How far it is, if it was started, and its outcome if it is done or came with the fit."""
        asked = study.repeats_of(self.fit, n_repeats)
        state, outcome = self._run_of(study, asked)
        if state is None and study.former:
            former = self._run_of(study.former, asked)
            state, outcome = former if former[1] else (None, None)
        if outcome is None and asked.n_repeats == study.n_repeats:
            outcome = study.built_in(self.result, self.fit)
        return state, outcome

    def outcome(self, study: RepeatedStudy[Outcome], n_repeats: int | None) -> Outcome:
        _, outcome = self.look_up(study, n_repeats)
        if outcome is None:
            raise Conflict(f"The {study.name} study of this fit is not done yet.")
        return outcome

    def finished(self, named: Mapping[Study[Any], int | None]) -> dict[Study[Any], Any]:
        """Each study's run with the named number of repeats, or else the default, or the newest."""
        outcomes: dict[Study[Any], Any] = {}
        for study in declared(RepeatedStudy):
            runs: list[Run[Any]] = [study, study.former] if study.former else [study]
            for run in runs:
                for asked in self._requests(run, study.n_repeats):
                    if study in outcomes or named.get(study) not in (None, asked.n_repeats):
                        continue
                    if (outcome := self._run_of(run, asked)[1]) is not None:
                        outcomes[study] = outcome
        return outcomes

    def _requests(self, run: Run[Any], first: int) -> list[Repeats]:
        """This fit's, with that for `first` repeats before the rest, which are newest first."""
        every = (Repeats(**row.parameters) for row in self.jobs.requests(run.work, self.analysis))
        own = [asked for asked in every if asked.fit_id == self.fit.score.id]
        return sorted(own, key=lambda asked: asked.n_repeats != first)

    def _run_of(
        self, run: Run[Outcome], asked: Repeats
    ) -> tuple[StudyState | None, Outcome | None]:
        state = self.jobs.state(run.work, self.analysis, asked)
        if state is None or state.status != "done":
            return state, None
        parts = self.jobs.results_of(run.work, state.id).values()
        return state, run.summarize(self.result, self.fit, np.concatenate(list(parts)))


FitStudiesDep = Annotated[FitStudies, Depends()]
