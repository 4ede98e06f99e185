"""Which sentence encoders a plan adds, by the texts' language and amount. Nothing is timed or downloaded."""

from typing import NamedTuple

import polars as pl

from embedgrid.runtime.settings import require_choice
from embedgrid.study.languages import ENGLISH, language_shares


class EncoderChoice(NamedTuple):
    features: list[str]  # Names in conf/features.
    notes: list[str]  # Sentences for the user.


class _Cost(NamedTuple):
    tokens_per_second: int  # On two cores, for short texts.
    max_tokens: int
    whole_texts: bool
    download_megabytes: int


COSTS = {
    "minilm": _Cost(11_000, 256, False, 91),
    "minilm_short": _Cost(11_000, 96, False, 91),
    "e5_small": _Cost(5_700, 512, False, 134),
    "mpnet": _Cost(1_700, 384, True, 438),
    "e5_base": _Cost(1_700, 512, True, 439),
    "multilingual": _Cost(5_700, 128, False, 480),
    "multilingual_whole": _Cost(5_700, 128, True, 480),
}
# `auto` takes the first that fits its time.
_ENGLISH_OPTIONS: tuple[list[str], ...] = (["minilm", "e5_small"], ["e5_small"], ["minilm"], ["minilm_short"], [])
_OTHER_OPTIONS: tuple[list[str], ...] = (["multilingual"], [])
_AUTO_SECONDS = 180
_LEAST_ENGLISH_SHARE = 0.85
_BYTES_PER_TOKEN = 4.3
_EXTRA_TOKENS = 4  # The special tokens and a prefix.
_TOKENS_THAT_DOUBLE_THE_COST = 1_500  # Attention makes each token of a longer window dearer.


def choose_encoders(texts: pl.Series, plan: str) -> EncoderChoice:
    """`texts` are all that will be encoded: the training and the test rows."""
    require_choice("plan", plan, ("auto", "best"))
    shares = language_shares(texts)
    is_english = not shares or shares.get(ENGLISH, 0) >= _LEAST_ENGLISH_SHARE
    tokens = texts.drop_nulls().unique().str.len_bytes().sort() / _BYTES_PER_TOKEN + _EXTRA_TOKENS
    options = _ENGLISH_OPTIONS if is_english else _OTHER_OPTIONS
    auto = next(names for names in options if _seconds(names, tokens) <= _AUTO_SECONDS)
    # The small English encoders stay in `best` as its cheap candidates, unless they would cut a text.
    uncut = [name for name in auto if (tokens <= COSTS[name].max_tokens).all()]
    best = [*uncut, "mpnet", "e5_base"] if is_english else ["multilingual_whole"]

    chosen, language = auto if plan == "auto" else best, _describe_languages(shares, is_english)
    if chosen:
        notes = [f"{language}. Encoding them with {_join(chosen)} takes {_duration(chosen, tokens)} on two cores."]
    else:
        notes = [f"{language}. There is too much text to encode in a few minutes, so no sentence encoder is used."]
    if plan == "auto":
        if chosen and (left_out := [name for name in options[0] if name not in chosen]):
            notes.append(f"For this much text, the plan leaves out {_join(left_out)}.")
        if is_english or not chosen or (tokens > COSTS[chosen[0]].max_tokens).any():
            notes.append(_describe_best([name for name in best if name not in auto], tokens))
    return EncoderChoice(list(chosen), notes)


def _seconds(names: list[str], tokens: pl.Series) -> float:
    total = 0.0
    for cost in map(COSTS.__getitem__, names):
        window = tokens.clip(upper_bound=cost.max_tokens)
        read = tokens if cost.whole_texts else window
        total += float((read * (1 + window / _TOKENS_THAT_DOUBLE_THE_COST)).sum()) / cost.tokens_per_second
    return total


def _describe_languages(shares: dict[str, float], is_english: bool) -> str:
    if not shares:
        return "The texts are in no known language, and are read as English"
    if is_english:
        return "The texts are in English"
    common = [f"{code} {share:.0%}" for code, share in list(shares.items())[:3] if share >= 0.01]
    return f"The texts are not {'all ' if ENGLISH in shares else ''}in English (language codes: {', '.join(common)})"


def _describe_best(names: list[str], tokens: pl.Series) -> str:
    megabytes = sum(COSTS[name].download_megabytes for name in names)
    return (
        f"--plan best would read every text whole with {_join(names)}: "
        f"{_duration(names, tokens)} of encoding, and up to {megabytes:,} MB to download once."
    )


def _duration(names: list[str], tokens: pl.Series) -> str:
    minutes = _seconds(names, tokens) / 60
    if minutes < 1.5:
        return "under a minute" if minutes < 0.75 else "about a minute"
    return f"about {minutes:.0f} minutes" if minutes < 90 else f"about {minutes / 60:,.0f} hours"


def _join(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
