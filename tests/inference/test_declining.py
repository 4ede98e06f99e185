import csv
from pathlib import Path

import numpy as np
import pytest
from studies import TOPICS, run, tickets, write_table
from tiny_encoder import write_tiny_encoder

import embedgrid
from embedgrid import InputError
from embedgrid.corpora.roles import Column
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.inference.familiarity import Familiarity
from embedgrid.inference.text_model import TextModel
from embedgrid.models.candidate import Candidate
from embedgrid.models.ridge import Ridge
from embedgrid.storage.files import pack, write_files
from embedgrid.tasks.one_label import OneLabel
from embedgrid.tasks.task import Training
from embedgrid.text.columns import text_column
from embedgrid.text.inputs import Inputs
from embedgrid.text.regex_tokenizer import RegexTokenizer

OFF_TOPIC = ["Wie wird das Wetter morgen?", "invoice xqz wvk jjq zzv qqx", "???"]
FORMAT_1 = Path(__file__).parents[1] / "saved_models" / "v1" / "blend"


@pytest.fixture(scope="module")
def model():
    texts, labels = tickets(900)
    return embedgrid.compare({"text": texts, "label": labels}, plan="fast").model


def test_the_answers_are_as_precise_as_asked_and_the_rest_are_empty(model):
    texts, labels = map(np.array, tickets(3000, seed=1))
    plain, careful = model.predict(texts), model.predict(texts, precision=0.95)
    answered = careful != ""

    assert (plain == labels).mean() < 0.93
    assert (careful[answered] == labels[answered]).mean() >= 0.95
    assert answered.mean() > 0.5
    assert list(careful[answered]) == list(plain[answered])
    assert (model.predict(texts, precision=0.9) != "").sum() > answered.sum()


def test_unfamiliar_texts_are_declined_however_sure_the_model_is(model):
    answers = model.answers([*OFF_TOPIC, "refund my invoice please", ""], precision=0.6)

    assert answers["declined"] == ["unfamiliar"] * 3 + [None, None]
    assert answers["prediction"] == [None] * 3 + ["billing", None]
    assert 0.01 < model.answers(tickets(1000, seed=1)[0], precision=0.6)["declined"].count("unfamiliar") / 1000 < 0.08


def test_near_copies_in_training_do_not_make_new_texts_unfamiliar(tmp_path):
    originals, labels = tickets(150, signal=0.5)
    texts, task = [text + ending for text in originals for ending in ("", " thanks")], OneLabel(list(TOPICS))
    inputs, groups = Inputs.of({"text": text_column(texts)}), np.arange(150).repeat(2)
    encoder = SentenceEncoder(write_tiny_encoder(tmp_path, " ".join(texts).split()))
    candidate, encoded = Candidate.on_text(RegexTokenizer(), encoder, Ridge()).indexed(inputs)
    fitted = candidate.fitted(encoded, Training(task.targets(text_column(labels)).repeat(2), task, groups))
    model = TextModel(task, [Column()], [fitted], task.plain_decision())
    familiarity = Familiarity.of(model, inputs, groups)

    new = Inputs.of({"text": text_column(tickets(300, seed=1, signal=0.5)[0])})
    assert familiarity.words is None
    assert 0 < familiarity.is_unfamiliar(model, new).mean() < 0.15


def test_a_word_of_one_row_is_not_stored():
    texts, labels = tickets(120)
    texts[0] += " zanzibarian"
    model = embedgrid.compare({"text": texts, "label": labels}, plan="fast").model

    assert "invoice" in model.familiarity.words.words
    assert "zanzibarian" not in model.familiarity.words.words


def test_top_ranks_the_classes_even_where_the_model_declines(model):
    texts = tickets(50, seed=2)[0]
    answers, probabilities = model.answers(texts, precision=0.95, top=9), model.predict_proba(texts)

    assert None in answers["prediction"]
    assert answers["top_1"] == list(model.predict(texts))
    assert "top_4" not in answers
    assert answers["top_3"] == [model.classes[least] for least in probabilities.argmin(axis=1)]
    np.testing.assert_allclose(answers["top_3_probability"], probabilities.min(axis=1), atol=1e-6)


def test_an_answer_does_not_depend_on_its_batch(model):
    texts = tickets(7000, seed=3)[0]
    together, alone = model.answers(texts, precision=0.95), model.answers(texts[-40:], precision=0.95)

    assert {name: values[-40:] for name, values in together.items()} == alone
    assert model.answers([], precision=0.95, top=1, explain=True)["explanation"] == []


@pytest.mark.parametrize("options", [{"precision": 95}, {"precision": 1}, {"precision": "high"}, {"top": 0}])
def test_bad_options_are_refused(model, options):
    with pytest.raises(InputError, match=f"{next(iter(options))} is"):
        model.answers(["refund"], **options)


def test_a_model_of_format_1_says_that_it_cannot_promise():
    old = embedgrid.load_model(FORMAT_1)

    with pytest.raises(InputError, match="run its study again"):
        old.predict(["refund"], precision=0.9)
    assert old.answers(["refund my invoice"], top=2, explain=True)["explanation"][0]


def test_the_command(model, tmp_path):
    write_files(pack(model), tmp_path / "model")
    texts = ["refund my invoice please", OFF_TOPIC[0]]
    write_table(tmp_path / "new.csv", texts, ["", ""])
    options = ["--precision", "0.9", "--top", "2", "--explain"]
    printed = run(tmp_path, "embedgrid", "predict", "model", "new.csv", "--output", "out.csv", *options)

    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        sure, declined = csv.DictReader(file)
    assert "Precision 0.9 takes a confidence of" in printed
    assert (sure["prediction"], declined["prediction"], declined["declined"]) == ("billing", "", "unfamiliar")
    assert set(sure["explanation"].split(", ")[:2]) == {"refund", "invoice"}
