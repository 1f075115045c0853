"""CPU time for the arithmetic of a full report, on simulated judgments.

    python -m tests.benchmarks.dashboard_statistics

Ten judgments a cluster, 50 raters, and one to three of them for each mention.
"""

from time import process_time

import numpy as np

from assertion.records import ATTRIBUTES
from assertion.stats.accuracy import MEASURES, Evaluation
from assertion.stats.agreement import COEFFICIENTS, Agreement
from assertion.stats.comparison import difference, paired_test
from assertion.stats.spans import SpanAgreement, Spans


def report(judgments):
    """Yields the name of each part once it is computed."""
    rng = np.random.default_rng(0)
    n, clusters = judgments // 2, judgments // 10
    cluster = np.sort(rng.integers(clusters, size=n))
    mention, seat = np.nonzero(np.arange(3) < rng.integers(1, 4, clusters)[cluster, None])
    task = cluster[mention] * 3 + seat
    task_rater = rng.random((clusters, 50)).argsort(axis=1)[:, :3].ravel()
    section, aided = rng.integers(20, size=n), (rng.random(clusters) < 0.8)[cluster]

    def noisy(labels, size):
        return np.where(rng.random(len(labels)) < 0.1, rng.integers(size, size=len(labels)), labels)

    agreements, evaluations = [], []
    for size in map(len, ATTRIBUTES.values()):
        gold = noisy(noisy(np.zeros(n, dtype=int), size), size)
        labels = noisy(gold[mention], size)
        agreements.append(Agreement(mention, task_rater[task], labels, cluster[mention], n_labels=size))
        evaluations += [Evaluation(gold, noisy(gold, size), cluster, n_labels=size) for _ in range(4)]
    spans = Spans(task, (mention - np.searchsorted(cluster, cluster)[mention]) * 9, None)
    spans = spans._replace(end=spans.start + 4 + (rng.random(len(task)) < 0.1))
    finished, owner = np.unique(task, return_inverse=True)

    def table(scores):
        return [scores.measure(name, label) for name in MEASURES for label in range(scores.n_labels)]

    yield None
    for raters in agreements:
        for label in None, *range(raters.n_labels):
            for name in COEFFICIENTS:
                raters.coefficient(name, label)
    yield "five coefficients, for each attribute and label"
    for raters in agreements:
        raters.pairs()
    yield "three matrices of 1,225 pairs"
    marks = SpanAgreement(spans._replace(owner=owner), finished // 3, task_rater[finished], finished // 3)
    for overlapping in False, True:
        marks.f1(overlapping=overlapping)
    yield "span F1, exact and overlapping"
    for scores in evaluations:
        table(scores)
    yield "four algorithms, every measure and label"
    for scores in evaluations:
        difference(*(part.accuracy() for part in scores.by(aided).values()))
    difference(*(part.coefficient("cohen_kappa") for part in agreements[0].by(aided[mention]).values()))
    yield "aided against unaided"
    for part in evaluations[0].by(section).values():
        table(part)
    paired_test(*evaluations[:2])
    yield "a breakdown by 20 sections, and a paired test"


if __name__ == "__main__":
    list(report(1000))  # loads SciPy
    for judgments in 100_000, 1_000_000:
        print(f"{judgments:,} judgments")
        start = process_time()
        for part in report(judgments):
            if part:
                print(f"  {process_time() - start:.3f} s  {part}")
            start = process_time()
