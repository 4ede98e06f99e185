"""What to use, in a sentence: the winner, and the cheapest candidate that is shown to lose little."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot, sqrt

from embedgrid.evaluation.comparison import Standing
from embedgrid.evaluation.wording import METRIC_NAMES, duration, percent, points

TOLERATED_LOSS = 0.01


class Verdict(StrEnum):
    WINNER = "winner"
    CHEAPER = "cheaper"
    TOO_SMALL = "too_small"
    NO_BETTER_THAN_GUESSING = "no_better_than_guessing"


@dataclass(frozen=True)
class Recommendation:
    """`choice` is the cheapest candidate shown to be within a point of the winner: often the winner itself."""

    verdict: Verdict
    choice: Standing | None
    sentence: str


def recommend(standings: Sequence[Standing]) -> Recommendation:
    """Judge the output of `compare`. Cheap means quick to fit."""
    winner = standings[0]
    score = f"{METRIC_NAMES[winner.result.metric]} {percent(winner.score.value)}"
    guesser = next((standing for standing in standings if standing.result.is_majority), None)
    if guesser and not _is_beaten(guesser):
        return Recommendation(Verdict.NO_BETTER_THAN_GUESSING, None, _against_guessing(standings, guesser))

    opening = f"{winner.result.name} wins ({score})"
    rivals = [standing for standing in standings[1:] if not standing.result.is_majority]
    if not rivals:
        return Recommendation(Verdict.WINNER, winner, f"{winner.result.name} ({score}) is the only model tried.")

    cheaper = [standing for standing in rivals if _cost(standing) < _cost(winner)]
    if safe := [standing for standing in cheaper if standing.difference.low >= -TOLERATED_LOSS]:
        choice = min(safe, key=_cost)
        return Recommendation(
            Verdict.CHEAPER,
            choice,
            f"{opening}; {choice.result.name} is the cheapest candidate shown to lose no more than one point, "
            f"and fits in {duration(_cost(choice))} against {duration(_cost(winner))}.",
        )

    undecided = [standing for standing in cheaper if standing.difference.high >= -TOLERATED_LOSS]
    if undecided:
        return Recommendation(
            Verdict.TOO_SMALL,
            winner,
            f"{opening}, but the data is too small to tell whether the cheaper {undecided[0].result.name} is within "
            f"one point of it: the loss could be as much as {points(-undecided[0].difference.low)} points.",
        )

    on_cost = "every cheaper candidate loses more than one point" if cheaper else "it is also the cheapest to fit"
    if contenders := [standing for standing in rivals if standing.difference.high > TOLERATED_LOSS]:
        return Recommendation(
            Verdict.TOO_SMALL,
            winner,
            f"{opening} and {on_cost}, but the data is too small to tell it from {contenders[0].result.name}, "
            f"which could be as much as {points(contenders[0].difference.high)} points better.",
        )
    return Recommendation(Verdict.WINNER, winner, f"{opening}, and {on_cost}.")


def caution_about_test_score(winner: Standing) -> str | None:
    """A sentence, if the winner's test score lies outside its CV interval."""
    result, interval = winner.result, winner.score
    if interval.low <= result.test_score <= interval.high:
        return None
    side = "below" if result.test_score < interval.low else "above"
    sentence = (
        f"Its test score, {percent(result.test_score)}, is {side} its CV interval "
        f"({points(interval.low)} to {points(interval.high)})."
    )
    if not result.test_rows:
        return sentence
    test_margin = 2 * sqrt(interval.value * (1 - interval.value) / result.test_rows)
    if abs(result.test_score - interval.value) <= hypot(test_margin, (interval.high - interval.low) / 2):
        return f"{sentence} With {result.test_rows:,} test rows, chance alone can do that."
    return (
        f"{sentence} That is more than chance would do: the test rows differ from the training rows, "
        "so trust the score of those that are more like the texts to come."
    )


def _cost(standing: Standing) -> float:
    return standing.result.costs.fit_seconds


def _is_beaten(guesser: Standing) -> bool:
    # Macro-F1 proves nothing here: a coin has a better one than the guesser. No coin wins on either accuracy.
    proofs = ["accuracy"] if guesser.result.metric == "accuracy" else ["accuracy", "balanced_accuracy"]
    return any(guesser.differences[metric].high < 0 for metric in proofs)


def _against_guessing(standings: Sequence[Standing], guesser: Standing) -> str:
    best = next((standing for standing in standings if not standing.result.is_majority), None)
    if best is None:
        return "No recommendation: only the majority row was tried."
    metric = "accuracy" if best.result.metric == "accuracy" else "balanced_accuracy"
    advice = "The data is too small to tell, or the texts do not predict the labels."
    if metric == "accuracy" and best.scores["balanced_accuracy"].low > guesser.scores["balanced_accuracy"].high:
        advice = "It does have the better balanced accuracy: rank by that if the rare classes matter."
    return (
        f"No recommendation: the best model, {best.result.name}, is not shown to beat always guessing the commonest "
        f"class ({METRIC_NAMES[metric]} {percent(best.scores[metric].value)} against "
        f"{percent(guesser.scores[metric].value)}). {advice}"
    )
