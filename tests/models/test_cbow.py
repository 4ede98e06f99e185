import numpy as np
import pytest
import torch
from studies import TOPICS, tickets

from embedgrid import CbowClassifier, InputError
from embedgrid.models.cbow import STARTS
from embedgrid.models.cbow_network import Network
from embedgrid.vectors.table import WordVectors

TEXTS, LABELS = tickets(600)
WORDS = sorted({word for text in TEXTS for word in text.split()})
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 24)))


def test_equals_padded_batches_in_plain_torch():
    settings = {"dim": 8, "epochs": 3, "min_steps": 0, "batch_size": 64, "max_words": 40, "max_tokens": 10}
    ours = CbowClassifier(**settings, device="cpu").fit(TEXTS, LABELS)

    words = ours.model_.members[0].features.vocabulary_.words
    ids = [torch.tensor([words.index(w) if w in words else 0 for w in text.split()[:10]]) for text in TEXTS]
    padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1)
    labels = torch.tensor(np.unique(LABELS, return_inverse=True)[1])
    start = Network(40, 8, 3, "random", None, seed=0)

    def forward(batch):
        real = (batch >= 0).unsqueeze(2)
        return (start.table[batch] * real).sum(1) / real.sum(1) @ start.weights + start.intercepts

    optimiser, shuffler = torch.optim.AdamW(start.parameters(), lr=0.01), np.random.default_rng(0)
    for _ in range(3):
        for rows in torch.tensor(shuffler.permutation(600)).split(64):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(forward(padded[rows]), labels[rows]).backward()
            optimiser.step()
    np.testing.assert_allclose(ours.predict_proba(TEXTS), forward(padded).softmax(1).detach(), atol=1e-4)


@pytest.mark.parametrize("start", STARTS)
def test_each_start_learns(start):
    model = CbowClassifier(vectors=None if start == "random" else VECTORS, start=start).fit(TEXTS, LABELS)
    assert model.score(*tickets(300, seed=1)) > 0.6
    assert model.history_["loss"][-1] < model.history_["loss"][0]


@pytest.mark.parametrize("start", STARTS[1:])
def test_each_start_changes_only_what_it_should(start):
    member = CbowClassifier(vectors=VECTORS, start=start).fit(TEXTS, LABELS).model_.members[0]
    first, table = VECTORS.lookup(member.features.vocabulary_.words)[0], member.model.table_
    assert np.array_equal(table, first) == (start == "frozen")
    is_projection = np.allclose(first @ np.linalg.lstsq(first, table)[0], table, atol=1e-3)
    assert is_projection == (start in ("frozen", "projected"))


def test_neighbours_share_a_topic():
    model = CbowClassifier(max_words=50, min_steps=0).fit(*tickets(3000))
    assert {word for word, _ in model.neighbours("invoice", 4)} <= set(TOPICS["billing"].split())


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_an_absent_device_is_an_error():
    with pytest.raises(InputError, match="no CUDA device"):
        CbowClassifier(device="cuda").fit(TEXTS, LABELS)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_agrees_with_the_cpu():
    cpu, cuda = (CbowClassifier(device=name).fit(TEXTS, LABELS).predict_proba(TEXTS) for name in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda, cpu, atol=1e-2)
