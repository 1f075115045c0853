"""Score predicted labels against a gold standard, with 95% intervals.

Documents are joined by id, and their mentions matched one to one by overlap. A gold mention with no prediction is a
miss, and a predicted mention that the gold lacks is a false positive.
"""

import argparse
import json
import sys
from collections.abc import Iterator

from assertion.cli.statistics import INTERVALS, add_statistics_arguments
from assertion.exhibits import Cell, Remark, Table, as_text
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
    tables = [attribute_table(STANDARD[name], each) for name, each in scores.attributes.items() if each.n]
    print(*map(as_text, [*tables, *span_tables(scores)]), INTERVALS, sep="\n\n")


def notes(scores: Scores) -> Iterator[str]:
    for name, each in scores.attributes.items():
        if each.predicts and each.missing:
            yield f"{each.missing:,} of {each.n:,} gold mentions have no predicted {name}, and count as misses"
    predicted = f"of {len(scores.system):,} predicted mentions"
    if invented := len(scores.invented):
        yield f"{invented:,} {predicted} are not in the gold, and count as false positives; see --gold-spans"
    if left_out := len(scores.not_judged):
        yield f"{left_out:,} {predicted} have no gold, and are not judged"


def attribute_table(attribute: Attribute, scores: Evaluation) -> Table | Remark:
    name, values, labels = attribute.name, attribute.values, range(len(attribute.values))
    if not scores.predicts:
        return Remark(name, name, NOT_PREDICTED)
    rows: list[list[Cell]] = [[cell, *(getattr(scores.counts(i), cell) for i in labels)] for cell in Counts._fields]
    rows += [[measure, *(scores.measure(measure, label) for label in labels)] for measure in MEASURES]
    title = f"{name}: n = {scores.n:,}, accuracy {scores.accuracy()}"
    baseline = f"Always answering “{values[scores.majority]}” would give {scores.baseline().accuracy()}."
    return Table(name, title, baseline, ["", *values], rows)


def span_tables(scores: Scores) -> Iterator[Table]:
    """Concept finding, unless the predictions were made on the gold's own spans."""
    exact = scores.finding()
    if exact.fp or exact.fn:
        both = exact, scores.finding(overlapping=True)
        names = "tp", "fp", "fn", "precision", "recall", "f1"
        rows = [[name, *(getattr(each, name) for each in both)] for name in names]
        yield Table("spans", "finding the spans", "Labels play no part here.", ["", "exact", "overlapping"], rows)
