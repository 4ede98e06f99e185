"""Whether one candidate is cheaper than another, in a way that a user would notice and a second run would confirm."""

from math import inf, prod

from embedgrid.evaluation.members import members_of
from embedgrid.evaluation.results import Result
from embedgrid.evaluation.wording import listed

# Below these, nobody feels a cost, and its measurement is mostly noise.
_SHORTEST_FIT_SECONDS = 1.0
_MOST_TEXTS_PER_SECOND = 10_000
_SMALLEST_MODEL_BYTES = 10_000_000
_SHORTEST_TIMING_SECONDS = 0.1  # Speed is timed on the test rows, and a few of them take only milliseconds.
_CLEAR_RATIO = 3  # On a busy machine, two timings of the same work can differ twofold.


def is_cheaper(own: Result, other: Result) -> bool:
    """The clear savings must outweigh the clear extra costs. A blend is never cheaper than its own member."""
    return other.name not in members_of(own) and saving(own, other) >= _CLEAR_RATIO


def saving(own: Result, other: Result) -> float:
    """The product of the ratios by which `own` is clearly cheaper or dearer."""
    return prod(ratio for ratio in _felt_ratios(own, other) if max(ratio, 1 / ratio) >= _CLEAR_RATIO)


def describe_savings(own: Result, other: Result) -> str:
    """The clear savings, as the end of a sentence that begins with the cheaper candidate."""
    ours, theirs = own.costs, other.costs
    phrases = (
        f"labels texts {_times(ours.predict_texts_per_second / theirs.predict_texts_per_second)} as fast",
        f"is {_times(theirs.model_bytes / ours.model_bytes)} smaller",
        f"fits {_times(theirs.fit_seconds / max(ours.fit_seconds, 1e-3))} as fast",
    )
    ratios = _felt_ratios(own, other)
    return listed([phrase for phrase, ratio in zip(phrases, ratios, strict=True) if ratio >= _CLEAR_RATIO])


def _felt_ratios(own: Result, other: Result) -> list[float]:
    return [theirs / ours for ours, theirs in zip(_felt(own), _felt(other), strict=True)]


def _felt(result: Result) -> tuple[float, float, float]:
    costs, fastest_measurable = result.costs, (result.test_rows or inf) / _SHORTEST_TIMING_SECONDS
    return (
        1 / min(costs.predict_texts_per_second, _MOST_TEXTS_PER_SECOND, fastest_measurable),
        max(costs.model_bytes, _SMALLEST_MODEL_BYTES),
        max(costs.fit_seconds, _SHORTEST_FIT_SECONDS),
    )


def _times(ratio: float) -> str:
    digits = 1 if ratio < 9.5 else 2
    return f"{float(f'{ratio:.{digits}g}'):,.0f} times"
