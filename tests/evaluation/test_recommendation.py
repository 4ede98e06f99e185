import numpy as np
from result_folders import with_mistakes, write_result

from embedgrid.evaluation.comparison import compare
from embedgrid.evaluation.recommendation import Verdict, recommend


def judge(folder, rows, **candidates):
    """Each candidate is (share of rows wrong, seconds to fit)."""
    labels = np.arange(rows) % 2
    results = [write_result(folder, "majority", labels, 0 * labels, fit_seconds=0.0)]
    for name, (wrong, seconds) in candidates.items():
        predicted = with_mistakes(labels, slice(round(wrong * rows)))
        results.append(write_result(folder, name, labels, predicted, fit_seconds=seconds))
    return recommend(compare(results))


def test_the_cheapest_candidate_within_a_point_is_named(tmp_path):
    advice = judge(tmp_path, 20_000, best=(0.1, 60), close=(0.101, 9), cheap=(0.104, 2), poor=(0.13, 1))
    assert (advice.verdict, advice.choice.result.name) == (Verdict.CHEAPER, "cheap")
    assert advice.sentence.startswith("best wins (macro-F1 90.0%); cheap is the cheapest")
    assert "2 s against 60 s" in advice.sentence


def test_not_significantly_worse_is_no_recommendation(tmp_path):
    advice = judge(tmp_path, 200, best=(0.1, 60), cheap=(0.105, 2))
    assert (advice.verdict, advice.choice.result.name) == (Verdict.TOO_SMALL, "best")
    assert "too small to tell whether the cheaper cheap" in advice.sentence


def test_a_cheap_winner_on_little_data_is_still_in_doubt(tmp_path):
    advice = judge(tmp_path, 200, best=(0.1, 1), dear=(0.105, 60))
    assert advice.verdict == Verdict.TOO_SMALL
    assert "too small to tell it from dear" in advice.sentence


def test_a_clear_winner_stands_alone(tmp_path):
    advice = judge(tmp_path, 5000, best=(0.1, 60), cheap=(0.2, 1))
    assert advice.verdict == Verdict.WINNER
    assert "every cheaper candidate loses more than one point" in advice.sentence
    assert "also the cheapest" in judge(tmp_path, 5000, best=(0.1, 1), dear=(0.2, 60)).sentence
    assert "only model tried" in judge(tmp_path, 5000, best=(0.1, 1)).sentence


def test_nothing_is_recommended_unless_it_beats_guessing(tmp_path):
    for candidates in ({}, {"model": (0.9, 1)}, {"model": (0.6, 1)}):
        advice = judge(tmp_path, 50, **candidates)
        assert (advice.verdict, advice.choice) == (Verdict.NO_BETTER_THAN_GUESSING, None)


def test_guessing_at_chance_is_not_beaten_by_a_coin(tmp_path):
    """On macro-F1 a coin scores 0.5 and the majority row 0.33, yet neither has learned anything."""
    advice = judge(tmp_path, 5000, coin=(0.5, 1))
    assert advice.verdict == Verdict.NO_BETTER_THAN_GUESSING


def test_the_guesser_is_never_the_cheap_choice_on_skewed_data(tmp_path):
    labels = (np.arange(20_000) < 100).astype(int)
    results = [
        write_result(tmp_path, "majority", labels, 0 * labels, metric="accuracy", fit_seconds=0.0),
        write_result(tmp_path, "model", labels, labels, metric="accuracy"),
    ]
    standings = compare(results)
    assert standings[1].difference.low > -0.01
    assert recommend(standings).choice.result.name == "model"


def test_stray_labels_do_not_hide_a_clear_winner(tmp_path):
    plain = np.arange(5000) % 2
    labels = np.concatenate([[2, 3, 3, 3], plain[4:]])
    results = [
        write_result(tmp_path, "majority", labels, 0 * plain),
        write_result(tmp_path, "best", labels, with_mistakes(plain, slice(500)), fit_seconds=9.0),
        write_result(tmp_path, "cheap", labels, with_mistakes(plain, slice(1000))),
    ]
    assert recommend(compare(results)).verdict == Verdict.WINNER


def test_a_model_that_finds_the_rare_class_is_pointed_out_when_accuracy_hides_it(tmp_path):
    labels = (np.arange(2000) < 100).astype(int)
    predictions = {"majority": 0 * labels, "model": with_mistakes(labels, slice(100, 250))}
    results = [write_result(tmp_path, name, labels, each, metric="accuracy") for name, each in predictions.items()]
    sentence = recommend(compare(results)).sentence
    assert "accuracy 92.5% against 95.0%" in sentence and "better balanced accuracy" in sentence
