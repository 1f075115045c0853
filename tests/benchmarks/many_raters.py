"""How the mean of Cohen's kappas and Krippendorff's alpha behave where each pair of raters shares few mentions.

    python -m tests.benchmarks.many_raters [--studies 1000]

Each note goes to two raters, chosen at random. Prints a Markdown table.
"""

import argparse
from typing import NamedTuple

import numpy as np

from assertion.stats.agreement import Agreement
from tests.benchmarks import rare_labels

NAMES = "cohen_kappa", "krippendorff_alpha"
MENTIONS, ERROR = 800, 0.07


class Design(NamedTuple):
    raters: int
    size: int  # mean mentions a note
    prevalence: float


DESIGNS = [Design(raters, *notes) for raters in (3, 10, 50) for notes in [(1, 0.3), (8, 0.3), (8, 0.1)]]


def behaviour(design, studies, seed=2001):
    """For each of NAMES, the bias and the share of intervals that hold the truth."""
    rng, notes = np.random.default_rng(seed), MENTIONS // design.size
    note = np.repeat(np.arange(notes * studies), rng.geometric(1 / design.size, notes * studies))
    first, step = rng.integers(design.raters, size=notes * studies), rng.integers(1, design.raters, notes * studies)
    raters = np.concatenate([first[note], ((first + step) % design.raters)[note]])
    labels = np.tile(rng.random(len(note)) < design.prevalence, 2) ^ (rng.random(2 * len(note)) < ERROR)
    judged = Agreement(np.tile(np.arange(len(note)), 2), raters, labels, np.tile(note, 2), n_labels=2)
    truth = rare_labels.true_kappa(rare_labels.Design(notes, design.prevalence, ERROR, ERROR, 0))
    each_study, results = judged.by(judged.clusters // notes).values(), {}
    for name in NAMES:
        value, low, high = np.array([(e.value, e.low, e.high) for e in (s.coefficient(name) for s in each_study)]).T
        results[name] = value.mean() - truth, np.mean((low <= truth) & (truth <= high))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="how many to simulate for each design")
    studies = parser.parse_args().studies
    print("| Raters | Mentions a note | Prevalence | Kappa's bias | Held, % | Alpha's bias | Held, % |")
    print("|--:" * 7 + "|")
    for design in DESIGNS:
        figures = (f"{bias:+.3f} | {100 * held:.1f}" for bias, held in behaviour(design, studies).values())
        print("|", " | ".join([*map(str, design), *figures]), "|")


if __name__ == "__main__":
    main()
