"""Are the weighted estimates unbiased, and do their 95% intervals cover the truth?

    python -m tests.benchmarks.stratified_samples [--trials 2000]

Each trial makes a corpus, draws a stratified sample from it, and estimates every measure. The truth is the value in
the process that makes the corpora. "naive" is the bias of the same sample with no weights.
"""

import argparse
from typing import NamedTuple

import numpy as np

from assertion.stats.stratified import RATIOS, StratifiedSample

CORPUS = 20_000


class Scenario(NamedTuple):
    shares: np.ndarray  # of the corpus, by stratum and cell (TP, FP, FN, TN)
    sizes: list[int]
    calls: list[bool] | None = None
    notes: int = 1  # scored for each patient. A patient's notes are all alike, which is the hardest case


def by_result(prevalence, sizes, *, unmentioned_misses=0.3, notes=1):
    """Strata by the system's own result. It has sensitivity 0.85 and PPV 0.8, and mentions the concept in 10% more."""
    tp, fn = 0.85 * prevalence, 0.15 * prevalence
    hidden, fp = fn * unmentioned_misses, tp / 4
    shares = [[tp, fp, 0, 0], [0, 0, fn - hidden, 0.1 - fn + hidden], [0, 0, hidden, 0.9 - tp - fp - hidden]]
    return Scenario(np.array(shares), sizes, [True, False, False], notes)


def other_system(prevalence, sizes):
    """The same strata, but the system that is scored is another, which errs in all of them."""
    shares = by_result(prevalence, sizes).shares
    real, unreal = shares[:, 0] + shares[:, 2], shares[:, 1] + shares[:, 3]
    found, invented = real * [0.9, 0.6, 0.4], unreal * [0.4, 0.02, 0.002]
    return Scenario(np.stack([found, invented, real - found, unreal - invented], axis=1), sizes)


def by_field(prevalence, strata, size):
    """Clinics of very different sizes, the small ones with more of the disease."""
    parts = 1 / np.arange(1, strata + 1)
    parts /= parts.sum()
    rates = np.linspace(1, 3, strata)
    real = parts * rates * prevalence / (parts @ rates)
    cells = [0.85 * real, 0.02 * (parts - real), 0.15 * real, 0.98 * (parts - real)]
    return Scenario(np.stack(cells, axis=1), [size] * strata)


SCENARIOS = {
    "2%, by result, 100+100+200": by_result(0.02, [100, 100, 200]),
    "2%, by result, 200+600+2000": by_result(0.02, [200, 600, 2000]),
    "2%, by result, misses all mentioned": by_result(0.02, [100, 200, 100], unmentioned_misses=0),
    "2%, by result, scored by note": by_result(0.02, [100, 100, 200], notes=5),
    "2%, another system": other_system(0.02, [100, 100, 200]),
    "2%, 12 clinics of 80": by_field(0.02, 12, 80),
    "2%, simple, 400": by_field(0.02, 1, 400),
    "20%, by result, 100+100+200": by_result(0.2, [100, 100, 200]),
    "20%, 4 clinics of 100": by_field(0.2, 4, 100),
}


def plain_value(name, cells):
    hits, misses = cells[RATIOS[name].hits].sum(), cells[RATIOS[name].misses].sum()
    hits *= 2 if name == "f1" else 1
    return hits / (hits + misses)


def simulate(scenario, trials, seed=1):
    """For each measure: the truth, the bias, the bias with no weights, the coverage and the mean width."""
    random, (strata, cells) = np.random.default_rng(seed), scenario.shares.shape
    counts, stratum = np.tile(np.eye(cells), (strata, 1)) * scenario.notes, np.repeat(np.arange(strata), cells)
    found = {name: [] for name in RATIOS}
    for _ in range(trials):
        corpus = random.multinomial(CORPUS, scenario.shares.ravel()).reshape(strata, cells)
        drawn = np.array(list(map(random.multivariate_hypergeometric, corpus, scenario.sizes)))
        sample = StratifiedSample(
            counts, stratum, population=corpus.sum(axis=1), calls=scenario.calls, copies=drawn.ravel()
        )
        for name, rows in found.items():
            if (estimate := sample.measure(name)).value is not None:
                rows.append((estimate.value, estimate.low, estimate.high, plain_value(name, drawn.sum(axis=0))))
    results = {}
    for name, rows in found.items():
        truth, (value, low, high, naive) = plain_value(name, scenario.shares.sum(axis=0)), np.array(rows).T
        covered = (low <= truth) & (truth <= high)
        results[name] = truth, value.mean() - truth, naive.mean() - truth, covered.mean(), (high - low).mean()
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    for title, scenario in SCENARIOS.items():
        print(f"\n{title:38}truth     bias    naive  covered  width")
        for name, row in simulate(scenario, trials).items():
            print("  {:34}{:7.4f}  {:+.4f}  {:+.4f}  {:7.1%}  {:.3f}".format(name, *row))


if __name__ == "__main__":
    main()
