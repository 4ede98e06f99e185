"""What it is worth that local vectors see the validation folds' unlabelled text: python -m benchmarks.vector_leak

Each fold of the quick plan is scored twice: with vectors from the whole training split, as the pipeline does, and with
vectors from that fold's training rows alone.
"""

import numpy as np

from embedgrid.corpora.sample import Sample
from embedgrid.corpora.splits import assign_folds
from embedgrid.models.base import Training
from embedgrid.pipeline.components import build, build_candidate
from embedgrid.pipeline.composing import compose_all, open_study
from embedgrid.pipeline.plan import choices_in
from embedgrid.text.documents import Documents


def main() -> None:
    plan, conf = open_study()
    train = Sample().fetch(plan.seed).train
    labels, groups = np.unique(train["label"], return_inverse=True)[1], train["group"].to_numpy()
    training, folds = Training(labels, 2, groups, plan.seed), assign_folds(labels, groups, plan.cv["folds"], plan.seed)
    print("| Vectors | Fitted once | Fitted in each fold | Difference | Its standard error |\n|---|---|---|---|---|")
    for embedding in plan.grid["embeddings"]:
        cells = [choices_in(name) for name in plan.cells() if name.startswith(embedding)]
        configs = [config for config, _ in compose_all(conf, cells)]
        tokenizer, source = build("tokenizer", configs[0]["tokenizer"]), build("embedding", configs[0]["embedding"])
        documents = Documents(train["text"], tokenizer)
        once = source.build(documents.tokens, plan.seed)
        right = np.zeros((2, len(configs), len(labels)))
        for fold in range(plan.cv["folds"]):
            rest, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            for way, vectors in enumerate((once, source.build(tokenizer(train["text"][rest]), plan.seed))):
                for cell, config in enumerate(configs):
                    candidate = build_candidate(config, vectors)
                    encoded = candidate.features.index(documents)
                    scores = candidate.fitted(encoded, training, rest).log_probabilities(encoded, held)
                    right[way, cell, held] = scores.argmax(axis=1) == labels[held]
        shared, separate = 100 * right.mean(axis=1)
        gain = shared - separate
        figures = (
            f"{shared.mean():.2f} | {separate.mean():.2f} | {gain.mean():+.2f} | {gain.std() / len(gain) ** 0.5:.2f}"
        )
        print(f"| {embedding} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
