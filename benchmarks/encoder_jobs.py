"""The speed table's rows on sentence encoders."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from benchmarks.markdown import print_row
from benchmarks.peers import interpreter
from benchmarks.race import COLUMNS, Check, Race, Side, print_missing, print_result
from embedgrid.runtime.folders import remove, user_cache, write_json

_LEAST_COSINE = 0.99


def encoding(race: Race) -> None:
    if not find_spec("sentence_transformers"):
        return _print_skipped("encoding", "sentence-transformers", "run `make install-all`")
    for kind, sample, words in (("first sentences", 2_000, 30), ("whole reviews", 200, None)):
        settings = {"sample": sample, "words": words}
        ours, peer = Side("encoding.embedgrid", settings), Side("encoding.sentence_transformers", settings)
        race.run(ours, peer)
        cosines = (ours["rows"] * peer["rows"]).sum(axis=1)
        check = Check(cosines.mean() >= _LEAST_COSINE, f"mean cosine {cosines.mean():.4f}, least {cosines.min():.4f}")
        method = f"MiniLM on {len(cosines):,} texts, cut at 256 tokens; 8 bits against float32"
        print_result(f"encoding {kind}", "sentence-transformers", peer, ours, (3, 6), check, method)


def setfit(race: Race) -> None:
    if not race.options.small:
        return _print_skipped("compare", "one SetFit fit", "name data sets with --small")
    if not (python := interpreter("setfit")):
        return print_missing("compare", "SetFit")
    steps = race.options.setfit_steps
    for folder in map(Path, race.options.small):
        splits = [
            pl.read_parquet(folder / f"{split}.parquet", columns=["text", "label"]) for split in ("train", "test")
        ]
        write_json(race.folder / "small.json", [rows.cast(pl.String).to_dict(as_series=False) for rows in splits])
        ours, peer = Side("few_shot.embedgrid"), Side("few_shot.setfit", {"steps": steps}, python)
        race.run_once(ours, _cache_without_vectors(race.folder / "cache"))
        race.run_once(peer)
        method = f"{len(splits[0]):,} rows; ours also encodes and scores {len(splits[1]):,} test rows"
        if steps:
            check = Check(True, f"accuracy not compared; ours {ours['accuracy']:.4f}")
            method += f"; SetFit's time is an estimate, scaled from {steps} training steps"
        else:
            finding = f"test accuracy {peer['accuracy']:.4f}, ours {ours['accuracy']:.4f}"
            check = Check(bool(ours["accuracy"] > peer["accuracy"]), finding)
        print_result(f"compare on {folder.name}", "one SetFit fit", peer, ours, (15, 40), check, method)


def _cache_without_vectors(folder: Path) -> Path:
    """The user's converted encoders, so that all encoding is timed. Any other is fetched within the time."""
    remove(folder)
    for encoder in (user_cache() / "sentences").glob("encoder-*"):
        shutil.copytree(encoder, folder / "sentences" / encoder.name)
    return folder


def _print_skipped(job: str, peer: str, advice: str) -> None:
    print_row(job, peer, "skipped", *["-"] * (len(COLUMNS) - 4), advice)
