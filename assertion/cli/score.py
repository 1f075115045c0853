"""Score predicted labels against a gold standard, with 95% intervals.

Mentions are matched by document id and exact span. A gold mention with no prediction is a miss.
"""

import argparse
import json
import sys

from assertion.cli.statistics import add_statistics_arguments, print_table
from assertion.formats import options_from, read
from assertion.records import ATTRIBUTES
from assertion.scoring import Alignment, align_run, evaluation_json
from assertion.stats.accuracy import MEASURES, NOT_PREDICTED, Counts, Evaluation
from assertion.stats.spans import find_spans


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the file with the right labels")
    parser.add_argument("predicted", metavar="PREDICTED", help="the file with an algorithm's labels")
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    gold, predicted = (read(path, args.format, options_from(vars(args))) for path in (args.gold, args.predicted))
    alignment = align_run(gold, predicted, args.group_by)
    evaluations = alignment.evaluations(*alignment.layers)
    for attribute, scores in evaluations.items():
        if scores.predicts and scores.missing:
            shortfall = f"{scores.missing:,} of {scores.n:,} gold mentions have no predicted {attribute}"
            print(f"note: {shortfall}, and count as misses", file=sys.stderr)
    if args.json:
        print(json.dumps(evaluation_json(evaluations), indent=2))
        return
    for attribute, scores in evaluations.items():
        if scores.n:
            print_attribute(attribute, scores)
    print_spans(alignment)
    print("In brackets: 95% intervals.")


def print_attribute(attribute: str, scores: Evaluation) -> None:
    if not scores.predicts:
        print(f"{attribute}: {NOT_PREDICTED}\n")
        return
    values = ATTRIBUTES[attribute]
    labels = range(len(values))
    print(f"{attribute}: n = {scores.n:,}, accuracy {scores.accuracy()}")
    print(f"  always answering “{values[scores.majority]}” would give {scores.baseline().accuracy()}")
    print_table(
        [
            ["", *values],
            *zip(Counts._fields, *map(scores.counts, labels), strict=True),
            *([name, *(scores.measure(name, label) for label in labels)] for name in MEASURES),
        ]
    )


def print_spans(alignment: Alignment) -> None:
    """Concept finding, unless the predictions were made on the gold's own spans."""
    gold, predicted = alignment.layers.values()
    spans = gold.spans(gold.marked), predicted.spans(gold.marked), alignment.clusters()
    exact = find_spans(*spans)
    if exact.fp or exact.fn:
        both = exact, find_spans(*spans, overlapping=True)
        names = "tp", "fp", "fn", "precision", "recall", "f1"
        print("finding the spans:")
        print_table([["", "exact", "overlapping"], *([name, *(getattr(s, name) for s in both)] for name in names)])
