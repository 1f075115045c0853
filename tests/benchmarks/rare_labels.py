"""How kappa's 95% interval behaves where a label is rare, in simulated studies of about 420 mentions and two raters.

    python -m tests.benchmarks.rare_labels [--studies 4000]

Prints a Markdown table.
"""

import argparse
from typing import NamedTuple

import numpy as np

from assertion.stats.agreement import Agreement


class Design(NamedTuple):
    clusters: int
    prevalence: float
    missed: float  # how often a rater misses the label
    mistaken: float  # how often a rater gives it to a mention that lacks it
    correlation: float  # of the label, and of mistakes, within a cluster


DESIGNS = [
    Design(clusters, *rates, correlation)
    for clusters, correlation in [(420, 0), (20, 0.02), (20, 0.2), (100, 0.2)]
    for rates in [(0, 0, 0.01), (0.005, 0.5, 0.005), (0.01, 0.1, 0.002), (0.03, 0.2, 0.01)]
]
MENTIONS = 420


def kappas(design, studies, rng, name="cohen_kappa"):
    """The estimates of the studies in which kappa is defined."""
    clusters = design.clusters * studies
    cluster = np.repeat(np.arange(clusters), rng.geometric(design.clusters / MENTIONS, clusters))
    n = len(cluster)

    def happens(average):
        if not (design.correlation and average):
            return rng.random(n) < average
        strength = 1 / design.correlation - 1
        return rng.random(n) < rng.beta(average * strength, (1 - average) * strength, clusters)[cluster]

    truth = happens(design.prevalence)
    labels = np.concatenate([np.where(truth, ~happens(design.missed), happens(design.mistaken)) for _ in range(2)])
    judged = Agreement(np.tile(np.arange(n), 2), np.repeat([0, 1], n), labels, np.tile(cluster, 2), n_labels=2)
    estimates = (study.coefficient(name) for study in judged.by(judged.clusters // design.clusters).values())
    return [estimate for estimate in estimates if estimate.value is not None]


def true_kappa(design):
    """The raters err independently of each other, so it follows from the rates."""
    _, prevalence, missed, mistaken, _ = design
    share = prevalence * (1 - missed) + (1 - prevalence) * mistaken
    return prevalence * (1 - prevalence) * (1 - missed - mistaken) ** 2 / (share * (1 - share))


def behaviour(design, studies, name="cohen_kappa"):
    """The share of intervals that hold the truth, their mean width, and the lowest bound."""
    low, high = np.array([(e.low, e.high) for e in kappas(design, studies, np.random.default_rng(2001), name)]).T
    return np.mean((low <= true_kappa(design)) & (true_kappa(design) <= high)), np.mean(high - low), low.min()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=4000, help="how many to simulate for each design")
    studies = parser.parse_args().studies
    print("| Clusters | Correlation | Prevalence | True kappa | Held, % | Mean width | Lowest bound |")
    print("|--:" * 7 + "|")
    for design in DESIGNS:
        held, width, lowest = behaviour(design, studies)
        given = f"{design.clusters} | {design.correlation} | {design.prevalence} | {true_kappa(design):.2f}"
        print(f"| {given} | {100 * held:.1f} | {width:.2f} | {lowest:.2f} |")


if __name__ == "__main__":
    main()
