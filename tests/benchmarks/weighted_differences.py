"""Does the 95% interval of a difference between two systems, from a stratified sample, cover the truth?

    python -m tests.benchmarks.weighted_differences [--trials 1000]

Each trial makes a corpus, draws a stratified sample from it, and scores both systems on the same units. The truth is
the difference in the process that makes the corpora. Prints a Markdown table of percentages.
"""

import argparse
from typing import NamedTuple

import numpy as np

from assertion.stats.accuracy import MEASURES, Evaluation
from assertion.stats.comparison import difference
from assertion.stats.weighted import WeightedEvaluation
from tests.benchmarks.stratified_samples import CORPUS, Scenario, by_field, by_result, plain_value

NAMES = (*MEASURES, "accuracy")
GOLD, FIRST = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])  # in each of the first system's cells: TP, FP, FN, TN


class Pair(NamedTuple):
    first: Scenario
    called: list[float]  # the chance that the second system says yes, in each of the first one's cells


TWIN, BETTER, UNLIKE = [0.99, 0.95, 0.05, 0.0002], [0.99, 0.5, 0.5, 0.0005], [0.8, 0.1, 0.6, 0.01]
PAIRS = {
    "2%, by result, near twins": Pair(by_result(0.02, [100, 100, 200]), TWIN),
    "2%, by result, one better": Pair(by_result(0.02, [100, 100, 200]), BETTER),
    "2%, by result, unlike": Pair(by_result(0.02, [100, 100, 200]), UNLIKE),
    "2%, by result, large": Pair(by_result(0.02, [200, 600, 2000]), BETTER),
    "2%, by result, scored by note": Pair(by_result(0.02, [100, 100, 200], notes=5), BETTER),
    "2%, 12 clinics of 80": Pair(by_field(0.02, 12, 80), BETTER),
    "20%, by result, one better": Pair(by_result(0.2, [100, 100, 200]), BETTER),
    "20%, 4 clinics of 100, unlike": Pair(by_field(0.2, 4, 100), UNLIKE),
}


def true_value(name, shares, said):
    gold = np.repeat(GOLD, 2)
    cells = np.array(
        [shares[(gold == real) & (said == called)].sum() for real, called in zip(GOLD, FIRST, strict=True)]
    )
    return cells[[0, 3]].sum() if name == "accuracy" else plain_value(name, cells)


def coverage(pair, trials, seed=1):
    """For each measure, the share of intervals that hold the true difference, among the trials that give one."""
    random, scenario, called = np.random.default_rng(seed), pair.first, np.array(pair.called)
    # Each of the first system's cells is split in two, by what the second says.
    shares = (scenario.shares[:, :, None] * np.stack([1 - called, called], axis=1)).reshape(-1, 8)
    sides = np.repeat(FIRST, 2), np.tile([0, 1], 4)
    truth = {name: np.subtract(*(true_value(name, shares.sum(axis=0), said) for said in sides)) for name in NAMES}
    held = {name: [] for name in NAMES}
    for _ in range(trials):
        corpus = random.multinomial(CORPUS, shares.ravel()).reshape(shares.shape)
        drawn = np.concatenate(list(map(random.multivariate_hypergeometric, corpus, scenario.sizes)))
        strata, kind = np.divmod(np.repeat(np.arange(len(drawn)), drawn), 8)
        units = np.repeat(np.arange(len(kind)), scenario.notes)
        rows = (Evaluation(GOLD[kind[units] // 2], said[kind[units]], units, n_labels=2) for said in sides)
        systems = [
            WeightedEvaluation(each, units, strata, population=corpus.sum(axis=1), calls=calls)
            for each, calls in zip(rows, (scenario.calls, None), strict=True)
        ]
        for name, hits in held.items():
            gap = difference(*(each.accuracy(1) if name == "accuracy" else each.measure(name, 1) for each in systems))
            if gap.value is not None:
                hits.append(gap.low <= truth[name] <= gap.high)
    return {name: np.mean(hits) for name, hits in held.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("| Design |", " | ".join(NAMES), "|")
    print("|---" + "|--:" * len(NAMES) + "|")
    for title, pair in PAIRS.items():
        print(f"| {title} |", " | ".join(f"{100 * each:.1f}" for each in coverage(pair, trials).values()), "|")


if __name__ == "__main__":
    main()
