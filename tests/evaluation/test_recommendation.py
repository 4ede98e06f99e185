import re

import numpy as np
from result_folders import with_mistakes, write_result

from embedgrid.evaluation.comparison import compare
from embedgrid.evaluation.recommendation import Verdict, caution_about_test_score, recommend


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
    assert advice.headline == "Use best. On new texts, expect 90.0% macro-F1, give or take 0.6 points."
    assert advice.detail.startswith("If cost matters, cheap fits 30 times as fast, and is shown to lose no more")


def choice_by_costs(folder, **costs):
    """All are equally good, so they rank by name. Costs are seconds to fit, texts per second and megabytes."""
    labels = np.arange(5000) % 2
    results = [
        write_result(
            folder, name, labels, labels, fit_seconds=fit, predict_texts_per_second=speed, model_bytes=mb * 1e6
        )
        for name, (fit, speed, mb) in costs.items()
    ]
    return recommend(compare(results))


def test_speed_and_size_outweigh_a_slower_fit(tmp_path):
    advice = choice_by_costs(tmp_path, a=(2, 200, 400), b=(6, 20_000, 4))
    assert "b labels texts 100 times as fast and is 100 times smaller," in advice.detail
    assert choice_by_costs(tmp_path, a=(6, 20_000, 4), b=(2, 200, 400)).choice.result.name == "a"


def test_noise_in_the_timings_does_not_change_the_choice(tmp_path):
    for first, second, third in np.random.default_rng(0).uniform(0.6, 1.6, (5, 3)):
        close = {"b": (5 * first, 3000 * first, 20), "c": (5 * second, 3000 * third, 20)}
        assert choice_by_costs(tmp_path, **close).verdict == Verdict.WINNER
        assert choice_by_costs(tmp_path, a=(90, 100, 400), **close).choice.result.name == "b"


def test_costs_that_nobody_feels_do_not_count(tmp_path):
    assert choice_by_costs(tmp_path, a=(0.5, 12_000, 3), b=(0.001, 90_000, 0.1)).verdict == Verdict.WINNER


def test_a_speed_that_was_timed_on_a_few_rows_does_not_count(tmp_path):
    labels = np.arange(5000) % 2
    for test_rows, verdict in ((60, Verdict.WINNER), (6000, Verdict.CHEAPER)):
        results = [
            write_result(tmp_path, name, labels, labels, predict_texts_per_second=speed, test_rows=test_rows)
            for name, speed in (("a", 2000), ("b", 8000))
        ]
        assert recommend(compare(results)).verdict == verdict


def test_a_blend_is_never_cheaper_than_its_own_member_nor_a_rival_if_it_has_no_other(tmp_path):
    labels = np.arange(200) % 2
    member = write_result(tmp_path, "encoder", labels, labels, predict_texts_per_second=100)

    def advice(chosen):
        config = {"model": {"members": ["encoder", "nbsvm"]}}
        return recommend(
            compare([member, write_result(tmp_path, "blend", labels, labels, chosen=chosen, config=config)])
        )

    assert advice({"encoder": 0.8, "nbsvm": 0.2}).detail.endswith(
        "beats blend. Switching would save little time or space."
    )
    assert "blend" not in advice({"encoder": 1.0}).detail


def test_a_test_score_outside_the_interval_gets_a_caution_with_its_cause(tmp_path):
    labels = np.arange(2000) % 2

    def caution(score, is_random_hold_out):
        predicted = with_mistakes(labels, slice(400))
        result = write_result(tmp_path, "model", labels, predicted, test_macro_f1=score, test_rows=400)
        return caution_about_test_score(compare([result])[0], is_random_hold_out)

    assert caution(0.8, False) is None
    assert "chance alone" in caution(0.84, False)
    assert re.search(r"outside its CV interval: below .* They differ from the training rows", caution(0.7, False))
    assert "more rows to learn from" in caution(0.9, True)


def test_not_significantly_worse_is_no_recommendation(tmp_path):
    advice = judge(tmp_path, 200, best=(0.1, 60), cheap=(0.105, 2))
    assert (advice.verdict, advice.choice.result.name) == (Verdict.TOO_SMALL, "best")
    assert "It scored 0.5 points less, and the true loss could be up to" in advice.detail


def test_a_cheap_winner_on_little_data_is_still_in_doubt(tmp_path):
    advice = judge(tmp_path, 200, best=(0.1, 1), dear=(0.105, 60))
    assert advice.verdict == Verdict.TOO_SMALL
    assert "more rows to show that it beats dear" in advice.detail


def test_a_clear_winner_stands_alone(tmp_path):
    advice = judge(tmp_path, 5000, best=(0.1, 60), cheap=(0.2, 1))
    assert advice.verdict == Verdict.WINNER
    assert "Every much cheaper candidate loses more than one point" in advice.detail
    assert "Switching would save little time or space" in judge(tmp_path, 5000, best=(0.1, 1), dear=(0.2, 60)).detail
    assert "only model tried" in judge(tmp_path, 5000, best=(0.1, 1)).detail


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
    sentence = recommend(compare(results)).detail
    assert "accuracy 92.5% against 95.0%" in sentence and "better balanced accuracy" in sentence
