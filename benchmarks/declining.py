"""Whether `--precision` keeps its promise, and what it costs in answers. Each file has `text` and `label`.

python -m benchmarks.declining simulate DATA.parquet --rows 500 --precision 0.8 0.9
python -m benchmarks.declining test TRAIN.parquet TEST.parquet [--off-topic TEXTS.parquet]
"""

import argparse

import numpy as np
import polars as pl

import embedgrid
from benchmarks.markdown import print_header, print_row

_TRUTH_ROWS = 8_000


def simulate(options: argparse.Namespace) -> None:
    """Many studies, each on its own sample. The rows that a study did not get stand for all new texts."""
    data = pl.read_parquet(options.data, columns=["text", "label"])
    outcomes: dict[float, list[tuple[bool, float, bool]]] = {target: [] for target in options.precision}
    for seed in range(options.studies):
        rows = data.sample(fraction=1, shuffle=True, seed=seed)
        model = embedgrid.compare(rows.head(options.rows), plan=options.plan).model
        new, curve = rows.slice(options.rows, _TRUTH_ROWS), model.precision_curve
        assert curve
        plain = model.answers(new)
        is_right = np.array(plain["prediction"]) == new["label"].to_numpy()
        for target in (target for target in outcomes if curve.promised.max() >= target):
            answered = np.array([each is not None for each in model.answers(new, target)["prediction"]])
            naive = np.array(plain["confidence"], float) >= curve.thresholds[curve.precision >= target][-1]
            held = [is_right[kept].sum() >= target * kept.sum() for kept in (answered, naive)]
            outcomes[target].append((held[0], answered.mean(), held[1]))

    print_header("Rows", "Precision", "Studies", "Promised", "Held", "Answered", "Held with no bound")
    for target, made in outcomes.items():
        held, answered, naive = np.array(made, float).reshape(-1, 3).sum(axis=0)
        share = f"{answered / len(made):.0%}" if made else "-"
        print_row(*map(str, (options.rows, target, options.studies, len(made), int(held), share, int(naive))))


def test(options: argparse.Namespace) -> None:
    model = embedgrid.compare(options.train, test=options.test).model
    rows = pl.read_parquet(options.test)
    predicted = model.predict(rows, precision=options.precision)
    answered = predicted != ""
    declined = "-"
    if options.off_topic:
        declined = f"{(model.predict(pl.read_parquet(options.off_topic), options.precision) == '').mean():.1%}"
    print_header("Test rows answered", "Precision", "Off-topic declined")
    print_row(f"{answered.mean():.1%}", f"{(predicted == rows['label'].to_numpy())[answered].mean():.1%}", declined)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    many, one = commands.add_parser("simulate"), commands.add_parser("test")
    many.set_defaults(run=simulate)
    many.add_argument("data")
    many.add_argument("--rows", type=int, default=500)
    many.add_argument("--studies", type=int, default=40)
    many.add_argument("--precision", type=float, nargs="+", default=[0.8, 0.9])
    many.add_argument("--plan", default="fast")
    one.set_defaults(run=test)
    one.add_argument("train")
    one.add_argument("test")
    one.add_argument("--off-topic")
    one.add_argument("--precision", type=float, default=0.95)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
