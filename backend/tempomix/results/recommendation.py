"""Which fit to recommend, and why."""

from collections.abc import Sequence
from typing import Any

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.registry import model_named
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared
from tempomix.results.result import Recommendation, Score

_LOOK_AHEAD = 2
_LOOK_AHEAD_FOR_STABILITY, _NEAR_MISS = 3, 0.1
"""Stability is not smooth in the number of clusters. Short of the true number it dips, as repeats
merge different pairs. These are set by the distinct-clusters study."""


def recommend(scores: Sequence[Score], settings: Settings, prepared: Prepared) -> Recommendation:
    """The finest fit that repeats, up to BIC's choice; or that choice, if it is left to BIC."""
    best, chosen = max(scores, key=lambda score: score.bic), _choice_of_bic(scores)
    eligible = [s for s in _usable(scores) if 1 < s.n_clusters <= chosen.n_clusters]
    if prepared.no_change:
        reason, rule = [Note.of("nothing changes", prepared.noun)], None
    elif least_stability(settings) and eligible:
        chosen, reason, rule = _by_stability(scores, eligible, settings, prepared)
    else:
        reason, rule = _reason_of_bic(scores, chosen, best), rule_of_bic(scores, chosen, settings)
    if objection := _objection(chosen):
        reason.append(Note.of("take care", objection=objection))
    return Recommendation(
        fit=scores.index(chosen),
        best_bic=scores.index(best),
        reason=" ".join(map(str, reason)),
        no_change=prepared.no_change,
        rule=rule,
    )


def least_stability(settings: Settings) -> float:
    """What a recommended fit must reach; 0 if BIC alone chooses."""
    return 0 if model_named(settings.model).chosen_by_bic else settings.min_stability


def most_worth_fitting(scores: Sequence[Score], settings: Settings) -> int:
    """The number of clusters past which, as far as these fits tell, none would be recommended."""
    most = _choice_of_bic(scores).n_clusters + _LOOK_AHEAD
    if least := least_stability(settings):
        close = [s.n_clusters for s in _usable(scores) if _stability(s) >= least - _NEAR_MISS]
        return min(most, max(close, default=1) + _LOOK_AHEAD_FOR_STABILITY)
    return most


def rule_of_bic(scores: Sequence[Score], chosen: Score, settings: Settings) -> Note:
    if chosen.bic == max(score.bic for score in scores):
        return Note.of("rule of best BIC", fit=fit_in_words(chosen))
    among = "" if chosen.near_copies else _distinct(scores, settings)
    return Note.of("rule of BIC", fit=fit_in_words(chosen), among=among, bic=bic_alone(scores))


def bic_alone(scores: Sequence[Score]) -> Note:
    """A clause on BIC's preference, which is unknown if its best is where the search ended."""
    best = max(scores, key=lambda score: score.bic)
    code = "BIC at the end" if _is_at_the_end(scores, best) else "BIC preferred"
    return Note.of(code, fit=fit_in_words(best))


def fit_in_words(score: Score) -> str:
    clusters = "1 cluster" if score.n_clusters == 1 else f"{score.n_clusters} clusters"
    return f"{clusters} ({score.covariance})" if score.covariance else clusters


def _usable(scores: Sequence[Score]) -> list[Score]:
    """The sound fits whose curves all differ or, failing any, the next best thing."""
    sound = [score for score in scores if not score.flaws]
    if any(flaw.code == "same curve" for flaw in max(scores, key=lambda score: score.bic).flaws):
        # The genes differ in their noise alone, which a sound fit could only mistake for groups.
        sound = [score for score in sound if score.n_clusters == 1] or sound
    return [score for score in sound if not score.near_copies] or sound or list(scores)


def _choice_of_bic(scores: Sequence[Score]) -> Score:
    return max(_usable(scores), key=lambda score: score.bic)


def _by_stability(
    scores: Sequence[Score], eligible: list[Score], settings: Settings, prepared: Prepared
) -> tuple[Score, list[Note], Note]:
    least = settings.min_stability
    repeating = [score for score in eligible if _stability(score) >= least]
    if repeating:
        chosen = max(repeating, key=lambda score: (score.n_clusters, score.bic))
    else:
        chosen = max(eligible, key=_stability)
    finer = [score for score in scores if score.n_clusters > chosen.n_clusters]
    if len(scores) == 1:
        code = "only fit repeats" if repeating else "only fit does not repeat"
    elif not repeating:
        others_do = any(s.n_clusters > 1 and _stability(s) >= least for s in scores)
        code = "nothing usable repeats" if others_do else "nothing repeats"
    elif not finer:
        code = "finest tried repeats"
    elif all(_stability(score) < least for score in finer):
        code = "finest that repeats"
    else:
        is_best = chosen.bic == max(score.bic for score in scores)
        code = "best BIC repeats" if is_best else "finest usable that repeats"

    # Rounded down, so that a fit which falls short is never shown as reaching the bar.
    figure = f"{int(100 * _stability(chosen) + 1e-9) / 100:.2f}"
    basis = "overlap" if prepared.layout.design.is_replicated else "overlap from noise"
    words: dict[str, Any] = {"fit": fit_in_words(chosen), "least": least, "stability": figure}
    reason = Note.of(code, overlap=Note.of(basis, **words), **words)
    among = "fits" if _objection(chosen) else "sound fits" + _distinct(scores, settings)
    rule = "rule of stability" if repeating else "rule of most stable"
    return chosen, [reason], Note.of(rule, among=among, bic=bic_alone(scores), **words)


def _reason_of_bic(scores: Sequence[Score], chosen: Score, best: Score) -> list[Note]:
    fewest, most = scores[0].n_clusters, scores[-1].n_clusters
    if len(scores) == 1:
        return [Note.of("only fit")]
    if chosen is best:
        notes = [Note.of("best BIC", fit=fit_in_words(best))]
    else:
        # Numbers would mislead here: they are those of another fit than the one on show.
        why = f"there {best.flaws[0]}" if best.flaws else "some of those are near copies"
        code = "flawed at the end" if _is_at_the_end(scores, best) else "best BIC is flawed"
        notes = [Note.of(code, fit=fit_in_words(best), why=why)]
    if fewest < most and chosen.n_clusters == 1:
        notes.append(Note.of("no groups"))
    elif fewest < most and chosen.n_clusters in (fewest, most):
        notes.append(Note.of("edge", other="more" if chosen.n_clusters == most else "fewer"))
    return notes


def _is_at_the_end(scores: Sequence[Score], score: Score) -> bool:
    return scores[0].n_clusters < score.n_clusters == scores[-1].n_clusters


def _distinct(scores: Sequence[Score], settings: Settings) -> str:
    """The rule on near copies, unless it excluded none of these fits."""
    if not any(score.near_copies for score in scores):
        return ""
    measure = model_named(settings.model).similarity
    return f" in which no two curves had a {measure} above {settings.max_correlation:g}"


def _stability(score: Score) -> float:
    return score.stability or 0


def _objection(score: Score) -> str:
    copies = [f"clusters {a} and {b} are near copies" for a, b in score.near_copies]
    return next(iter([*map(str, score.flaws), *copies]), "")
