"""What to use and what to expect, in plain words, and the cheapest candidate that is shown to lose little."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot, sqrt

from embedgrid.evaluation.comparison import Standing
from embedgrid.evaluation.members import members_of
from embedgrid.evaluation.savings import describe_savings, is_cheaper, saving
from embedgrid.evaluation.wording import METRIC_NAMES, percent, points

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
    headline: str
    detail: str  # How the others compare.


def recommend(standings: Sequence[Standing]) -> Recommendation:
    """Judge the output of `compare`."""
    winner = standings[0]
    guesser = next((standing for standing in standings if standing.result.is_majority), None)
    if guesser and not _is_beaten(guesser):
        detail = _against_guessing(standings, guesser)
        return Recommendation(Verdict.NO_BETTER_THAN_GUESSING, None, "No model can be recommended yet.", detail)
    rivals = [standing for standing in standings if standing is not winner and not standing.result.is_majority]
    verdict, choice, detail = _against_rivals(winner, rivals)
    return Recommendation(verdict, choice, f"Use {winner.result.name}. {_expectation(winner)}", detail)


def caution_about_test_score(winner: Standing, is_random_hold_out: bool) -> str | None:
    """A sentence, if the winner's test score lies outside its CV interval, with the likely cause."""
    result, score = winner.result, winner.score
    if score.low <= result.test_score <= score.high:
        return None
    is_higher = result.test_score > score.value
    test_margin = 2 * sqrt(score.value * (1 - score.value) / result.test_rows) if result.test_rows else 0
    if abs(result.test_score - score.value) <= hypot(test_margin, _margin(winner)):
        cause = "With so few test rows, chance alone can do that."
    elif not is_random_hold_out:
        cause = "They differ from the training rows: trust the score of those that are more like the texts to come."
    elif is_higher:
        cause = "The likely cause is that this fit had more rows to learn from than a fold has."
    else:
        cause = "Plan on the lower score."
    side = "above" if is_higher else "below"
    return (
        f"On the test rows it scored {percent(result.test_score)}, outside its CV interval: "
        f"{side} {points(score.high if is_higher else score.low)}. {cause}"
    )


def _margin(standing: Standing) -> float:
    score = standing.score
    return max(score.value - score.low, score.high - score.value)


def _expectation(winner: Standing) -> str:
    result = winner.result
    texts = "later" if (result.validation.folds < 0).any() else "new"
    return (
        f"On {texts} texts, expect {percent(winner.score.value)} {METRIC_NAMES[result.metric]}, "
        f"give or take {points(_margin(winner))} points."
    )


def _against_rivals(winner: Standing, rivals: list[Standing]) -> tuple[Verdict, Standing, str]:
    if not rivals:
        return Verdict.WINNER, winner, "It is the only model tried."
    # A blend that kept one member is that member under another name.
    rivals = [rival for rival in rivals if members_of(rival.result) != members_of(winner.result)]
    cheaper = [rival for rival in rivals if is_cheaper(rival.result, winner.result)]

    def offer(rival: Standing) -> str:
        return f"If cost matters, {rival.result.name} {describe_savings(rival.result, winner.result)}"

    if safe := [rival for rival in cheaper if rival.difference.low >= -TOLERATED_LOSS]:
        cheapest = max(safe, key=lambda rival: saving(rival.result, winner.result))
        # Among those that cost about as little, the score decides, and not the noise in the timings.
        choice = next(rival for rival in safe if not is_cheaper(cheapest.result, rival.result))
        return Verdict.CHEAPER, choice, f"{offer(choice)}, and is shown to lose no more than one point."
    if undecided := [rival for rival in cheaper if rival.difference.high >= -TOLERATED_LOSS]:
        gap = undecided[0].difference
        loss = f"It scored {points(-gap.value)} points less, and the true loss could be up to {points(-gap.low)}."
        return Verdict.TOO_SMALL, winner, f"{offer(undecided[0])}. {loss}"

    on_cost = (
        "Every much cheaper candidate loses more than one point."
        if cheaper
        else "Switching would save little time or space."
    )
    if contenders := [rival for rival in rivals if rival.difference.high > TOLERATED_LOSS]:
        doubt = f"It scored best, but it would take more rows to show that it beats {contenders[0].result.name}."
        return Verdict.TOO_SMALL, winner, f"{doubt} {on_cost}"
    return Verdict.WINNER, winner, f"No other candidate can be more than one point better. {on_cost}"


def _is_beaten(guesser: Standing) -> bool:
    return any(guesser.differences[metric].high < 0 for metric in _proofs(guesser))


def _proofs(guesser: Standing) -> list[str]:
    """The metrics on which no way of guessing beats the majority row. The last is the one to quote."""
    metric = guesser.result.metric
    if metric == "accuracy" or not guesser.result.task.is_exclusive:
        return [metric]
    # Macro-F1 proves nothing for classes: a coin has a better one than the guesser. No coin wins on either accuracy.
    return ["accuracy", "balanced_accuracy"]


def _against_guessing(standings: Sequence[Standing], guesser: Standing) -> str:
    best = next((standing for standing in standings if not standing.result.is_majority), None)
    if best is None:
        return "Only the majority row was tried."
    metric = _proofs(guesser)[-1]
    guess = "always guessing the commonest class" if best.result.task.is_exclusive else "always giving the same tags"
    advice = "The data is too small to tell, or the texts do not predict the labels."
    if metric == "accuracy" and best.scores["balanced_accuracy"].low > guesser.scores["balanced_accuracy"].high:
        advice = "It does have the better balanced accuracy: rank by that if the rare classes matter."
    return (
        f"The best, {best.result.name}, is not shown to beat {guess} ({METRIC_NAMES[metric]} "
        f"{percent(best.scores[metric].value)} against {percent(guesser.scores[metric].value)}). {advice}"
    )
