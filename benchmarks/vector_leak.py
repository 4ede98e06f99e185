"""What it is worth that local vectors see the validation folds' unlabelled text: python -m benchmarks.vector_leak

Each fold of the quick plan is scored with three sets of vectors: from the whole training split, as in the pipeline;
from the split less that fold; and from the split less the next fold. The last two have equally much text, so their
difference is the worth of having seen the validation text, apart from the worth of more text.
"""

import numpy as np

from benchmarks.markdown import print_header, print_row
from embedgrid.corpora.sample import Sample
from embedgrid.corpora.splits import assign_folds
from embedgrid.models.base import Training
from embedgrid.pipeline.config.loader import compose_all, open_study
from embedgrid.study.components import build, build_candidate
from embedgrid.tasks.one_label import OneLabel
from embedgrid.text.inputs import Inputs


def gain(seen: np.ndarray, unseen: np.ndarray) -> str:
    return f"{(seen - unseen).mean():+.2f} ± {1.96 * (seen - unseen).std() / len(seen) ** 0.5:.2f}"


def main() -> None:
    plan, conf = open_study()
    train, count = Sample().fetch(plan.seed).train, plan.cv["folds"]
    labels, groups = np.unique(train["label"], return_inverse=True)[1], train["group"].to_numpy()
    task, inputs = OneLabel.of(train["label"]), Inputs.of(train)
    training, folds = Training(labels, task, groups, plan.seed), assign_folds(labels, groups, count, plan.seed)
    print_header("Vectors", "Without the fold", "Gain, fitted once", "Gain, with the fold and equally much text")
    for embedding in plan.grid["embeddings"]:
        cells = [cell.choices for cell in plan.cells() if cell.choices["embedding"] == embedding]
        configs = [config for config, _ in compose_all(conf, cells)]
        tokenizer, source = build("tokenizer", configs[0]["tokenizer"]), build("embedding", configs[0]["embedding"])
        once = source.build(inputs.documents("text", tokenizer).tokens, plan.seed)
        without = [source.build(tokenizer(train["text"].filter(folds != fold)), plan.seed) for fold in range(count)]
        right = np.zeros((3, len(configs), len(labels)))
        for fold in range(count):
            rest, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            for way, vectors in enumerate((without[fold], once, without[(fold + 1) % count])):
                for cell, config in enumerate(configs):
                    candidate, encoded = build_candidate(config, vectors).indexed(inputs)
                    scores = candidate.fitted(encoded, training, rest).scores(encoded, task, held)
                    right[way, cell, held] = scores.argmax(axis=1) == labels[held]
        unseen, *seen = 100 * right.mean(axis=1)
        print_row(f"`{embedding}`", f"{unseen.mean():.1f}", *(gain(each, unseen) for each in seen))


if __name__ == "__main__":
    main()
