from pathlib import Path

import polars as pl
import pytest
import yaml

from embedgrid.study.encoder_choice import COSTS, choose_encoders

ENGLISH = ["My card has not arrived yet", "Please send the invoice again", "reset pin", "I cannot log in today"]
GERMAN = ["Meine Karte ist noch nicht angekommen", "Bitte schicken Sie die Rechnung noch einmal"]
JAPANESE = ["カードがまだ届いていません", "請求書をもう一度送ってください"]


def numbered(sentences, rows, repeats=1):
    return [f"{sentences[row % len(sentences)]} " * repeats + str(row) for row in range(rows)]


@pytest.mark.parametrize(
    ("texts", "features", "note"),
    [
        (numbered(ENGLISH, 40), ["minilm", "e5_small"], "are in English"),
        (numbered(ENGLISH, 97) + numbered(GERMAN, 3), ["minilm", "e5_small"], "are in English"),
        (numbered(ENGLISH, 60) + numbered(GERMAN, 40), ["multilingual"], "en 60%, de 40%"),
        (numbered(JAPANESE, 10), ["multilingual"], "not in English (language codes: ja 100%)"),
        (["12", "", None], ["minilm", "e5_small"], "no known language"),
    ],
)
def test_the_language_decides_the_encoders(texts, features, note):
    choice = choose_encoders(pl.Series(texts), "auto")
    assert choice.features == features and note in choice.notes[0]


def test_more_text_gets_cheaper_encoders_and_best_does_not_mind():
    sizes = (1_000, 3_000, 6_000, 15_000, 30_000)
    choices = [choose_encoders(pl.Series(numbered(ENGLISH[:1], rows, 40)), "auto") for rows in sizes]
    assert [each.features for each in choices] == [
        ["minilm", "e5_small"],
        ["e5_small"],
        ["minilm"],
        ["minilm_short"],
        [],
    ]
    assert "leaves out minilm." in choices[1].notes[1]
    assert all("--plan best would" in each.notes[-1] for each in choices)
    assert choose_encoders(pl.Series(numbered(ENGLISH[:1], 30_000, 40)), "best").features == ["mpnet", "e5_base"]


def test_the_order_of_the_rows_does_not_matter():
    texts = pl.Series(numbered(ENGLISH, 700) + numbered(GERMAN, 300))
    assert choose_encoders(texts, "auto") == choose_encoders(texts.reverse(), "auto")


@pytest.mark.parametrize("name", COSTS)
def test_the_costs_are_those_of_the_config_files(name):
    config = yaml.safe_load((Path(__file__).parents[2] / "conf" / "features" / f"{name}.yaml").read_bytes())
    assert (config["max_tokens"], config["whole_texts"]) == (COSTS[name].max_tokens, COSTS[name].whole_texts)
