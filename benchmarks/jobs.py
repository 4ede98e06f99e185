"""The rows of the speed table, but for the grid's: who runs, on what, and how their outputs are compared."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.peers import interpreter
from benchmarks.race import Check, Race, Side, print_missing, print_result
from benchmarks.sides.predicting import SINGLE_TEXTS
from embedgrid import load_vectors
from embedgrid.runtime.threads import thread_count

GENSIM_ROWS = 20_000
_LOOP_TEXTS = 1_500
_SAME_ACCURACY = 0.005


def vectors(race: Race) -> None:
    for weighting, name in (("mean", "mean"), ("sif", "SIF")):
        job, settings, peers = f"raw text → {name} vectors", {"weighting": weighting}, {}
        for peer, own in (("fse", {"cores": thread_count()}), ("model2vec", {})):
            if python := interpreter(peer):
                peers[peer] = Side(f"pooling.{peer}", settings | own, python)
            else:
                print_missing(job, peer)
        if not peers:
            continue
        ours, method = Side("pooling.embedgrid", settings), f"GloVe vectors of {race.table_words:,} words"
        race.run(ours, *peers.values())
        fastest, *others = sorted(peers, key=lambda peer: peers[peer].seconds)
        method += "".join(f"; {peer} took {peers[peer].seconds:.2f} s" for peer in others)
        print_result(job, fastest, peers[fastest], ours, (2, 5), _same_rows(ours, *peers.values()), method)


def tfidf_vectors(race: Race) -> None:
    sample = min(_LOOP_TEXTS, len(race.texts))
    ours = Side("pooling.embedgrid", {"weighting": "tfidf_per_token", "compared": sample})
    peer = Side("pooling.tutorial", {"sample": sample})
    method = f"GloVe vectors of {race.table_words:,} words; the loop timed on {sample:,} texts and scaled"
    race.run(ours, peer)
    job = "raw text → TF-IDF-weighted vectors"
    print_result(job, "the tutorial's loop", peer, ours, (None, None), _same_rows(ours, peer), method)


def ngrams(race: Race) -> None:
    ours, peer = Side("ngrams.embedgrid"), Side("ngrams.scikit_learn")
    race.run(ours, peer)
    same = _equal(ours, peer, "shape", "offsets", "columns") and np.allclose(ours["values"], peer["values"], atol=1e-5)
    shapes = " and ".join(dict.fromkeys("{:,} × {:,}".format(*side["shape"]) for side in (peer, ours)))
    check = Check(same, f"{'the same matrix' if same else 'different matrices'}, {shapes}")
    print_result("TF-IDF 1-2-grams", "scikit-learn", peer, ours, (4, 8), check, "float32 on both sides")


def nltk(race: Race) -> None:
    ours, peer = Side("lemmas.embedgrid"), Side("lemmas.plain_loop")
    race.run(ours, peer)
    same = ours["digests"] == peer["digests"]
    check = Check(same.all(), f"the same tokens in {same.sum():,} of {len(same):,} texts")
    method = "loading NLTK's data and starting our workers included"
    print_result("NLTK tokens and lemmas", "the plain loop", peer, ours, (2, 4), check, method)


def read(race: Race) -> None:
    path = race.vector_file("fasttext")
    total = len(load_vectors(path))
    settings: dict[str, Any] = {"path": path, "sample": min(GENSIM_ROWS, total)}
    ours, peer = Side("reading.embedgrid", settings), Side("reading.gensim", settings | {"total": total})
    race.run(ours, peer)
    same = _equal(ours, peer, "words") and np.allclose(ours["rows"], peer["rows"], rtol=1e-6, atol=0)
    check = Check(same, f"{'the same' if same else 'different'} words and values in the sample")
    method = f"{total:,} rows; gensim timed on {settings['sample']:,} and scaled (its memory is the sample's)"
    print_result("first read of a text vector file", "gensim", peer, ours, (10, 20), check, method)


def model(race: Race) -> None:
    job = "raw IMDB → a model at least as accurate"
    if not (python := interpreter("fasttext")):
        return print_missing(job, "fastText")
    ours, peer = Side("classifying.embedgrid"), Side("classifying.fasttext", {"cores": thread_count()}, python)
    race.run(ours, peer)
    method = (
        "word pairs on both sides: 5 epochs of 10 dimensions, and NbSvmClassifier; labelling the test split included"
    )
    print_result(job, "fastText supervised", peer, ours, (2, 5), _as_accurate(ours, peer, 0), method)


def cbow(race: Race) -> None:
    ours = Side("cbow.embedgrid")
    peers = [Side("cbow.padded_batches", {"threads": threads}) for threads in {1, thread_count()}]
    race.run(ours, *peers)
    peer = min(peers, key=lambda side: side.seconds)
    method = "cleaning once and labelling the test split included; torch on one thread or all, whichever is faster"
    check = _as_accurate(ours, peer, _SAME_ACCURACY)
    print_result("CBOW, 15 epochs", "padded batches in torch", peer, ours, (2, 4), check, method)


def predict(race: Race) -> None:
    ours, peer = Side("predicting.embedgrid"), Side("predicting.scikit_learn")
    race.run(ours, peer)
    check, beside = _as_accurate(ours, peer, _SAME_ACCURACY), "scikit-learn pipeline"
    print_result("prediction in bulk", beside, peer, ours, (3, 6), check, "TF-IDF 1-2-grams and a linear SVM")
    peer, ours = (replace(side, times=[float(run["single_seconds"]) for run in side.runs]) for side in (peer, ours))
    print_result("prediction of one text", beside, peer, ours, (1, None), check, f"median of {SINGLE_TEXTS} texts")


def _equal(ours: Side, peer: Side, *outputs: str) -> bool:
    return all(np.array_equal(ours[output], peer[output]) for output in outputs)


def _same_rows(ours: Side, *peers: Side) -> Check:
    distances = np.max([np.linalg.norm(ours["rows"] - peer["rows"], axis=1) for peer in peers], axis=0)
    same = distances <= 1e-3 * np.linalg.norm(ours["rows"], axis=1)
    return Check(same.all(), f"{same.sum():,} of {len(same):,} vectors equal to within 0.1%")


def _as_accurate(ours: Side, peer: Side, margin: float) -> Check:
    theirs, own = (np.median([run["accuracy"] for run in side.runs]) for side in (peer, ours))
    return Check(own >= theirs - margin, f"test accuracy {theirs:.4f}, ours {own:.4f}")
