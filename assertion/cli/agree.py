"""Measure agreement between raters, with 95% intervals, over the mentions whose spans match exactly.

Give a file for each rater, or files that name their raters.
"""

import argparse
import json
from collections.abc import Iterator

from assertion.cli.statistics import INTERVALS, add_statistics_arguments
from assertion.exhibits import Cell, Remark, Table, as_text
from assertion.formats import options_from, read
from assertion.schema import STANDARD, Attribute
from assertion.scoring import agree_documents, agreement_json
from assertion.stats.agreement import COEFFICIENTS, NO_OVERLAP, Agreement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("raters", nargs="+", metavar="RATER", help="a file with a rater's labels")
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = options_from(vars(args))
    sources = {f"{n}: {path}": read(path, args.format, options) for n, path in enumerate(args.raters, 1)}
    agreement, names = agree_documents(STANDARD, sources, group_by=args.group_by)
    report = agreement_json(agreement.attributes)
    if args.json:
        print(json.dumps(report, indent=2))
        return
    tables = [table for name in report for table in attribute_tables(STANDARD[name], agreement.attributes[name], names)]
    print(*map(as_text, tables), INTERVALS, sep="\n\n")


def attribute_tables(attribute: Attribute, raters: Agreement, names: list[str]) -> Iterator[Table | Remark]:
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
