"""Measure agreement between raters, with 95% intervals: on questions, and on mentions whose spans match exactly.

Give a file for each rater, or files that name their raters.
"""

import argparse
import json
from collections.abc import Iterator

from assertion.cli.statistics import INTERVALS, add_statistics_arguments, print_notes
from assertion.exhibits import Cell, Remark, Table, as_text
from assertion.formats import Summary, options_from, read
from assertion.schema import Attribute, Question
from assertion.scoring import agree_documents, agreement_json
from assertion.stats.agreement import COEFFICIENTS, NO_OVERLAP, Agreement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("raters", nargs="+", metavar="RATER", help="a file with a rater's labels")
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = options_from(vars(args))
    summaries = [Summary() for _ in args.raters]
    files = list(zip(args.raters, summaries, strict=True))
    sources = {f"{n}: {path}": read(path, args.format, options, each) for n, (path, each) in enumerate(files, 1)}
    agreement, names = agree_documents(options.schema, sources, group_by=args.group_by)
    print_notes(f"{path}: {note}" for path, summary in files for note in summary.notes)
    agreements = agreement.attributes | agreement.questions
    report = agreement_json(agreements)
    if args.json:
        print(json.dumps(report, indent=2))
        return
    asked: list[Attribute | Question] = [*options.schema.attributes, *options.schema.questions]
    tables = [table for each in asked if each.name in report for table in _tables(each, agreements[each.name], names)]
    print(*map(as_text, tables), INTERVALS, sep="\n\n")


def _tables(attribute: Attribute | Question, raters: Agreement, names: list[str]) -> Iterator[Table | Remark]:
    name, labels = attribute.name, (None, *range(len(attribute.values)))
    if not raters.n:
        yield Remark(name, name, NO_OVERLAP)
        return
    rows: list[list[Cell]] = [[each, *(raters.coefficient(each, label) for label in labels)] for each in COEFFICIENTS]
    title = f"{name}: n = {raters.n:,}, disputed {raters.disputed:,}"
    meaning = "A label's column measures that label against the rest."
    yield Table(name, title, meaning, ["", "all labels", *attribute.values], rows)
    if len(names) > 2:
        rows = [[f"{names[one]} and {names[other]}", kappa] for (one, other), kappa in raters.pairs().items()]
        yield Table("pairs", f"{name}, by pair", "On the mentions that both labelled.", ["pair", "cohen_kappa"], rows)
