import numpy as np
import pytest
from families import FAMILIES, validate
from studies import tickets


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "majority"])
def test_removing_the_words_lowers_the_probability_more_than_removing_random_words(family):
    model, _ = validate(family, *tickets(150))
    texts, random = tickets(40, seed=1)[0], np.random.default_rng(0)
    answers = model.answers(texts, explain=True)
    named = [words.split(", ") if words else [] for words in answers["explanation"]]
    drawn = [random.permutation(sorted(set(text.split())))[: len(own)] for text, own in zip(texts, named, strict=True)]

    def drop(removed):
        pairs = zip(texts, removed, strict=True)
        shorter = [" ".join(word for word in text.split() if word not in gone) for text, gone in pairs]
        columns = [model.classes.index(label) for label in answers["prediction"]]
        return np.mean(answers["confidence"] - model.predict_proba(shorter)[np.arange(40), columns])

    assert drop(named) > max(2 * drop(drawn), 0.15)


def test_a_model_that_ignores_the_text_names_no_word():
    model, _ = validate("majority", *tickets(60))

    assert model.answers(["refund my invoice", "", "?"], explain=True)["explanation"] == [None] * 3


def test_words_are_found_in_a_long_text_and_come_as_they_were_written():
    model, _ = validate("naive_bayes", *tickets(150))
    padding = [f"w{number}" for number in range(3000)]
    text = " ".join([*padding[:700], "REFUND,", *padding[700:2900], "Invoice!", *padding[2900:], "invoice"])

    assert set(model.answers([text], explain=True)["explanation"][0].split(", ")) == {"REFUND", "Invoice"}


def test_a_script_without_spaces_gets_parts_of_its_text():
    texts = [f"{start}{topic}{end}" for topic in ("返金", "配送") for start in "私僕俺君彼" for end in "かねよなさわ"]
    model, _ = validate("naive_bayes", texts, ["refund"] * 30 + ["shipping"] * 30)

    assert model.answers(["すぐに返金をお願いします"], explain=True)["explanation"] == ["返金"]
