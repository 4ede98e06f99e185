import numpy as np
import pytest
from scipy.stats import binomtest

from embedgrid import InputError
from embedgrid.tasks.many_labels import ManyLabels
from embedgrid.tasks.precision_curve import PrecisionCurve


def test_the_curve_counts_as_a_plain_loop_does():
    random = np.random.default_rng(0)
    confidence = random.uniform(0.5, 1, 900).round(2)
    is_right = random.random(900) < confidence
    curve = PrecisionCurve.of_answers(confidence, is_right, np.arange(900))

    for threshold, answered, precision, promised in zip(
        curve.thresholds, curve.answered, curve.precision, curve.promised, strict=True
    ):
        kept = is_right[confidence >= threshold]
        assert (answered, precision) == pytest.approx((len(kept) / 900, kept.mean()))
        bound = binomtest(int(kept.sum()), len(kept)).proportion_ci(0.95).low
        assert promised <= bound + 1e-9
    assert promised == pytest.approx(bound)


@pytest.mark.parametrize("copies", [1, 8])
@pytest.mark.parametrize("slope", [0.0, 0.3], ids=["confidence says nothing", "confidence ranks"])
def test_the_promise_holds_in_nine_studies_of_ten(slope, copies):
    """An answer with confidence c is right with probability 0.895 + slope (c - 0.75), so the truth is known."""
    random, broken, made = np.random.default_rng(1), 0, 0
    for _ in range(100):
        confidence = random.uniform(0, 1, 1000)
        is_right = random.random(1000) < 0.895 + slope * (confidence - 0.75)
        rows = np.arange(1000).repeat(copies)
        curve = PrecisionCurve.of_answers(confidence[rows], is_right[rows], rows)
        for target in (0.85, 0.9):
            if curve.promised.max() >= target:
                made += 1
                broken += 0.895 + slope * ((1 + curve.thresholds[curve.point_for(target)]) / 2 - 0.75) < target
    assert made >= 80
    assert broken <= 10


def test_too_little_data_is_said_with_what_can_be_promised():
    curve = PrecisionCurve.of_answers(np.linspace(0.5, 1, 40), np.ones(40, bool), np.arange(40))

    with pytest.raises(InputError, match=r"too small .* has 40; ask for 0.89 or less"):
        curve.point_for(0.95)
    assert curve.answered[curve.point_for(0.89)] == 1


def test_each_given_tag_is_an_answer():
    scores = np.array([[2.0, 1.0], [-1.0, 3.0], [-2.0, -2.0]])
    labels = np.array([[True, False], [True, True], [False, False]])
    curve = PrecisionCurve.of(ManyLabels(["a", "b"]), scores, scores > 0, labels, np.arange(3))

    np.testing.assert_allclose(curve.precision, [1, 1, 2 / 3])
