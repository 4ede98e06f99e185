"""Made-up support tickets, and real commands run on them, for the tests that span the whole product."""

import csv
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import yaml

TOPICS = {
    "billing": "invoice refund charge payment card price receipt tax",
    "login": "password account locked reset email code sign token",
    "shipping": "parcel delivery courier late address tracking box lost",
}
_FILLER = "the my is a please help with not it we have today again why you can this was for and".split()
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def tickets(rows=240, seed=0, topics=TOPICS, signal=0.25):
    """Texts and labels that are learnable, but not perfectly."""
    random = np.random.default_rng(seed)
    names = list(topics)
    labels = [names[row % len(names)] for row in range(rows)]

    def word(label):
        draw = random.random()
        if draw < signal + 0.1:
            return random.choice(topics[label if draw < signal else random.choice(names)].split())
        return random.choice(_FILLER) if draw < 0.85 else "".join(random.choice(_SYLLABLES, 2))

    return [" ".join(word(label) for _ in range(random.integers(6, 20))) for label in labels], labels


def write_table(path, texts, labels):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    return path


def environment(**changes):
    """That of a user who has activated the virtual environment."""
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]} | changes


def run(folder, *command, fails=False, env=None, **options):
    """Run a command, check its exit status, and return all that it printed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment(**env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **options,
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def stages_run(study, **options):
    """The stages that `dvc repro` runs, without the two that always do."""
    return set(re.findall(r"Running stage '(.+?)'", run(study, "dvc", "repro", **options))) - {"configure", "publish"}


def edit_yaml(path, /, **changes):
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_bytes()) | changes, sort_keys=False), encoding="utf-8")


def make_study(folder, candidates=("naive_bayes", "svm"), blend=(), embeddings=(), rows=240):
    """A committed study of `tickets` in `folder`/study that has not run yet. `embeddings` adds XGBoost cells."""
    from embedgrid.pipeline.dvc.study_folder import create_study

    table = write_table(folder / "tickets.csv", *tickets(rows))

    def adapt(study):
        dataset = study / "conf/dataset/tickets.yaml"
        dataset.write_bytes((study / "conf/dataset/table.yaml").read_bytes())
        edit_yaml(dataset, path=str(table))
        edit_yaml(study / "conf/model/xgboost.yaml", n_estimators=20)
        grid = {"datasets": ["tickets"], "embeddings": list(embeddings), "weightings": ["sif"], "models": ["xgboost"]}
        cv = {"folds": 3, "stratified": True, "metric": "macro_f1"}
        plan = {"datasets": ["tickets"], "candidates": list(candidates), "blend": list(blend), "grid": grid, "cv": cv}
        edit_yaml(study / "params.yaml", **plan)

    create_study(folder / "study", "fast", adapt)
    return folder / "study"


def scores(folder):
    """The CV and test scores in the leaderboard.csv of this folder, by candidate."""
    with (folder / "leaderboard.csv").open(newline="", encoding="utf-8-sig") as file:
        columns = ("cv_accuracy", "cv_macro_f1", "test_accuracy", "test_macro_f1")
        return {row["candidate"]: [float(row[column]) for column in columns] for row in csv.DictReader(file)}


def tagged_tickets(rows, seed=0):
    """A dict of columns. Each text has any number of the topics as its tags."""
    random = np.random.default_rng(seed)
    tags = [[name for name in TOPICS if random.random() < 0.35] for _ in range(rows)]
    fillers = (" ".join(random.choice(_FILLER + _SYLLABLES, 8)) for _ in tags)
    words = (" ".join(word for name in own for word in random.choice(TOPICS[name].split(), 2)) for own in tags)
    return {"text": [f"{filler} {topical}" for filler, topical in zip(fillers, words, strict=True)], "label": tags}
