"""How often the 95% intervals hold the true value, in simulated studies.

    python -m tests.benchmarks.coverage [--studies 1000]

Clusters differ in size, in how common the label is, and in how often raters and algorithms err. The true values
come from one very large study of the same kind. Prints a Markdown table of percentages.
"""

import argparse
from typing import NamedTuple

import numpy as np

from assertion.stats import MISSING
from assertion.stats.accuracy import MEASURES, Evaluation
from assertion.stats.agreement import COEFFICIENTS, Agreement
from assertion.stats.comparison import difference, paired_test
from assertion.stats.means import mean
from assertion.stats.spans import Spans, find_spans


class Design(NamedTuple):
    clusters: int
    size: int  # mean mentions a cluster
    prevalence: float
    error: float
    correlation: float  # of labels, and of errors, within a cluster
    raters: int = 2  # each mention gets up to three of them


DESIGNS = {
    "Independent": Design(200, 1, 0.3, 0.1, 0),
    "Tiny": Design(10, 5, 0.3, 0.1, 0.1),
    "Small": Design(30, 8, 0.3, 0.1, 0.1),
    "Long notes": Design(20, 50, 0.3, 0.1, 0.05),
    "Tight": Design(100, 8, 0.3, 0.1, 0.5),
    "Skewed": Design(100, 8, 0.04, 0.02, 0.1),
    "Five raters": Design(100, 8, 0.3, 0.1, 0.1, 5),
    "Large": Design(500, 8, 0.2, 0.05, 0.2),
}
TRUTH_MENTIONS = 2_000_000
BATCH = 250


def simulate(design, studies, rng):
    """Each study's estimates by name, and its paired test of two algorithms that are equally good."""
    clusters = design.clusters * studies
    cluster = np.repeat(np.arange(clusters), rng.geometric(1 / design.size, clusters))
    study, n = cluster // design.clusters, len(cluster)

    def rate(average):
        if not design.correlation:
            return np.full(n, average)
        strength = 1 / design.correlation - 1
        return rng.beta(average * strength, (1 - average) * strength, clusters)[cluster]

    def happens(chance):
        return rng.random(n) < chance

    gold, hard = happens(rate(design.prevalence)), rate(design.error)
    first, twin = (gold ^ happens(np.where(happens(0.5), hard, rate(design.error))) for _ in range(2))
    better = np.where(happens(0.3), gold, first) ^ happens(design.error / 10)
    aided = happens(0.7)
    seconds = rng.lognormal(1.5, 0.6, n) * (1 + 3 * hard) * np.where(aided, 1, 1.5)

    def scores(predicted, part=True):
        return Evaluation(gold, predicted, cluster, n_labels=2).by(np.where(part, study, MISSING))

    each = min(design.raters, 3)
    raters = (rng.integers(design.raters, size=clusters)[cluster] + np.arange(each)[:, None]) % design.raters
    labels = np.concatenate([gold ^ happens(hard * (0.4 + 0.1 * rater)) for rater in raters])
    judged = Agreement(np.tile(np.arange(n), each), raters.ravel(), labels, np.tile(cluster, each), n_labels=2)

    def agreement(part=True):
        return judged.by(np.tile(np.where(part, study, MISSING), each))

    one, other = scores(first), scores(better)
    everyone, halves = agreement(), [(scores(first, part), agreement(part)) for part in (aided, ~aided)]
    edges = np.searchsorted(study, np.arange(studies + 1))
    for i in range(studies):
        rows = slice(edges[i], edges[i + 1])
        own, helped = cluster[rows] - cluster[rows][0], aided[rows]
        found = {name: one[i].measure(name, 1) for name in MEASURES}
        found["accuracy"] = one[i].accuracy()
        found |= {name: everyone[i].coefficient(name) for name in COEFFICIENTS}
        starts = np.arange(len(own))
        marked = [Spans(own[side[rows]], starts[side[rows]], starts[side[rows]] + 1) for side in (gold, first)]
        found["span f1"] = find_spans(*marked, np.arange(design.clusters)).f1
        found["mean time"] = mean(seconds[rows], own)
        found["paired difference in f1"] = difference(found["f1"], other[i].measure("f1", 1))
        found["paired difference in accuracy"] = difference(found["accuracy"], other[i].accuracy())
        if all(i in scored for scored, _ in halves):
            found["subset difference in f1"] = difference(*(scored[i].measure("f1", 1) for scored, _ in halves))
            kappas = (agreed[i].coefficient("cohen_kappa") for _, agreed in halves)
            found["subset difference in kappa"] = difference(*kappas)
            times = (mean(seconds[rows][part], own[part]) for part in (helped, ~helped))
            found["subset difference in time"] = difference(*times)
        tested = (Evaluation(gold[rows], side[rows], own, n_labels=2) for side in (first, twin))
        yield found, paired_test(*tested).p_value


def coverage(design, studies, truth_mentions=TRUTH_MENTIONS):
    """For each statistic, the share of intervals that hold the truth, among the studies that give one."""
    rng = np.random.default_rng(2001)
    [(truth, _)] = simulate(design._replace(clusters=truth_mentions // design.size), 1, rng)
    held, accepted = {name: [] for name in truth}, []
    for done in range(0, studies, BATCH):
        for found, p_value in simulate(design, min(BATCH, studies - done), rng):
            accepted.append(p_value >= 0.05)
            for name, estimate in found.items():
                if estimate.low is not None:
                    held[name].append(estimate.low <= truth[name].value <= estimate.high)
    return {name: np.mean(hits) for name, hits in (held | {"paired test finds no difference": accepted}).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="how many to simulate for each design")
    studies = parser.parse_args().studies
    columns = [coverage(design, studies) for design in DESIGNS.values()]
    print("| Statistic |", " | ".join(DESIGNS), "|")
    print("|---" + "|--:" * len(DESIGNS) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{100 * column[name]:.1f}" for column in columns), "|")


if __name__ == "__main__":
    main()
