"""The candidates that a result's model is made of."""

from embedgrid.evaluation.results import BLEND, Result


def members_of(result: Result) -> list[str]:
    """Those that a blend kept, heaviest first. Any other candidate is its own one member."""
    if result.parts.model != BLEND:
        return [result.name]
    offered = result.config.get("model", {}).get("members", [])
    return sorted((name for name in offered if name in result.chosen), key=lambda name: -result.chosen[name])
