"""Measure agreement between raters, with 95% intervals, over the mentions whose spans match exactly.

Give a file for each rater, or files that name their raters.
"""

import argparse
import json

from assertion.cli.statistics import add_statistics_arguments, print_table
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
    for attribute in report:
        print_attribute(STANDARD[attribute], agreement.attributes[attribute], names)
    print("In brackets: 95% intervals. A label's column measures that label against the rest.")


def print_attribute(attribute: Attribute, raters: Agreement, names: list[str]) -> None:
    if not raters.n:
        print(f"{attribute.name}: {NO_OVERLAP}\n")
        return
    values = attribute.values
    labels = None, *range(len(values))
    print(f"{attribute.name}: n = {raters.n:,}, disputed {raters.disputed:,}")
    rows = [[name, *(raters.coefficient(name, label) for label in labels)] for name in COEFFICIENTS]
    print_table([["", "all labels", *values], *rows])
    if len(names) > 2:
        pairs = [[f"{names[a]} and {names[b]}", kappa.n, kappa] for (a, b), kappa in raters.pairs().items()]
        print_table([["pair", "n", "cohen_kappa"], *pairs])
