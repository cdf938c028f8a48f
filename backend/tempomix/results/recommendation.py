"""Which fit to recommend, and why."""

from collections.abc import Sequence

from tempomix.results.result import Recommendation, Score

_NO_CHANGE = (
    "There is no change over time: no more genes pass the test than chance would let through, "
    "so no grouping is recommended."
)


def recommend(scores: Sequence[Score], no_change: bool = False) -> Recommendation:
    """The best BIC among sound fits whose curves all differ or, failing any, the best there is."""
    ranked = sorted(range(len(scores)), key=lambda position: -scores[position].bic)
    sound = [position for position in ranked if not scores[position].flaws]
    if any(flaw.code == "same curve" for flaw in scores[ranked[0]].flaws):
        # The genes differ in their noise alone, which a sound fit could only mistake for groups.
        sound = [position for position in sound if scores[position].n_clusters == 1] or sound
    distinct = [position for position in sound if not scores[position].near_copies]
    chosen, best = (distinct or sound or ranked)[0], ranked[0]
    reason = _NO_CHANGE if no_change else " ".join(_explain(scores, scores[chosen], scores[best]))
    return Recommendation(fit=chosen, best_bic=best, reason=reason, no_change=no_change)


def _explain(scores: Sequence[Score], chosen: Score, best: Score) -> list[str]:
    fewest, most = scores[0].n_clusters, scores[-1].n_clusters
    if len(scores) == 1:
        sentences = ["No other number of clusters was tried."]
    elif chosen is best:
        sentences = [f"The fit with {_name(chosen)} has the best BIC."]
    else:
        # Numbers would mislead here: they are those of another fit than the one on show.
        why = f"there {best.flaws[0]}" if best.flaws else "some of those are near copies"
        sentences = [f"The best BIC is at {_name(best)}, but {why}."]
    if objection := _objection(chosen):
        sentences.append(f"Take care: {objection}.")
    if fewest < most:
        if chosen.n_clusters == 1:
            sentences.append("The genes form no distinct groups.")
        elif chosen.n_clusters in (fewest, most):
            other = "more" if chosen.n_clusters == most else "fewer"
            sentences.append(f"That is the edge of the range tried: {other} may fit better.")
    return sentences


def _name(score: Score) -> str:
    clusters = "1 cluster" if score.n_clusters == 1 else f"{score.n_clusters} clusters"
    return f"{clusters} ({score.covariance})" if score.covariance else clusters


def _objection(score: Score) -> str:
    copies = [f"clusters {a} and {b} are near copies" for a, b in score.near_copies]
    return next(iter([*map(str, score.flaws), *copies]), "")
