"""The repeated studies of one fit, as the workers have run them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, Query

from tempomix.server.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep
from tempomix.server.jobs.client import StudyState
from tempomix.server.store.errors import Conflict
from tempomix.studies.kinds import MOST_REPEATS, Outcome, RepeatedStudy, Repeats, Study
from tempomix.studies.registry import declared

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
        """How far it is, if it was started, and its outcome once it is done."""
        state = self.jobs.state(study.work, self.analysis, study.repeats_of(self.fit, n_repeats))
        if state is None or state.status != "done":
            return state, None
        parts = self.jobs.results_of(study.work, state.id).values()
        return state, study.summarize(self.result, self.fit, np.concatenate(list(parts)))

    def outcome(self, study: RepeatedStudy[Outcome], n_repeats: int | None) -> Outcome:
        _, outcome = self.look_up(study, n_repeats)
        if outcome is None:
            raise Conflict(f"The {study.name} study of this fit is not done yet.")
        return outcome

    def finished(self, named: Mapping[Study[Any], int | None]) -> dict[Study[Any], Any]:
        """Each study's run with the named number of repeats, or else the default, or the newest."""
        outcomes: dict[Study[Any], Any] = {}
        for study in declared(RepeatedStudy):
            requests = (
                Repeats(**r.parameters) for r in self.jobs.requests(study.work, self.analysis)
            )
            runs = [asked.n_repeats for asked in requests if asked.fit_id == self.fit.score.id]
            for n_repeats in sorted(runs, key=lambda n: n != study.n_repeats):
                if named.get(study) in (None, n_repeats):
                    state, outcome = self.look_up(study, n_repeats)
                    if state and state.status == "done":
                        outcomes[study] = outcome
                        break
        return outcomes


FitStudiesDep = Annotated[FitStudies, Depends()]
