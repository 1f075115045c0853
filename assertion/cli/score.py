"""Score predicted labels against a gold standard, with 95% intervals.

Documents are joined by id, and their mentions matched one to one by overlap. A gold mention with no prediction is a
miss, and a predicted mention that the gold lacks is a false positive.
"""

import argparse
import json
import sys
from collections.abc import Iterator

from assertion.cli.statistics import add_statistics_arguments, print_table
from assertion.formats import options_from, read
from assertion.schema import STANDARD, Attribute
from assertion.scoring import Scores, evaluation_json, score_documents
from assertion.stats.accuracy import MEASURES, NOT_PREDICTED, Counts, Evaluation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the file with the right labels")
    parser.add_argument("predicted", metavar="PREDICTED", help="the file with an algorithm's labels")
    purpose = "score only the labels on exactly the gold's spans, as where the gold marks just some of the mentions"
    parser.add_argument("--gold-spans", action="store_true", help=purpose)
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    gold, predicted = (read(path, args.format, options_from(vars(args))) for path in (args.gold, args.predicted))
    scores = score_documents(STANDARD, gold, predicted, group_by=args.group_by, end_to_end=not args.gold_spans)
    for note in notes(scores):
        print("note:", note, file=sys.stderr)
    if args.json:
        print(json.dumps(evaluation_json(STANDARD, scores.attributes), indent=2))
        return
    for name, evaluation in scores.attributes.items():
        if evaluation.n:
            print_attribute(STANDARD[name], evaluation)
    print_spans(scores)
    print("In brackets: 95% intervals.")


def notes(scores: Scores) -> Iterator[str]:
    for name, each in scores.attributes.items():
        if each.predicts and each.missing:
            yield f"{each.missing:,} of {each.n:,} gold mentions have no predicted {name}, and count as misses"
    predicted = f"of {len(scores.system):,} predicted mentions"
    if invented := len(scores.invented):
        yield f"{invented:,} {predicted} are not in the gold, and count as false positives; see --gold-spans"
    if left_out := len(scores.not_judged):
        yield f"{left_out:,} {predicted} have no gold, and are not judged"


def print_attribute(attribute: Attribute, scores: Evaluation) -> None:
    if not scores.predicts:
        print(f"{attribute.name}: {NOT_PREDICTED}\n")
        return
    values = attribute.values
    labels = range(len(values))
    print(f"{attribute.name}: n = {scores.n:,}, accuracy {scores.accuracy()}")
    print(f"  always answering “{values[scores.majority]}” would give {scores.baseline().accuracy()}")
    print_table(
        [
            ["", *values],
            *zip(Counts._fields, *map(scores.counts, labels), strict=True),
            *([name, *(scores.measure(name, label) for label in labels)] for name in MEASURES),
        ]
    )


def print_spans(scores: Scores) -> None:
    """Concept finding, unless the predictions were made on the gold's own spans."""
    exact = scores.finding()
    if exact.fp or exact.fn:
        both = exact, scores.finding(overlapping=True)
        names = "tp", "fp", "fn", "precision", "recall", "f1"
        print("finding the spans:")
        print_table([["", "exact", "overlapping"], *([name, *(getattr(s, name) for s in both)] for name in names)])
