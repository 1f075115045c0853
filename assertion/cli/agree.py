"""Measure agreement between raters, with 95% intervals, over the mentions whose spans match exactly.

Give a file for each rater, or files that name their raters.
"""

import argparse
import json

from assertion.cli.statistics import add_statistics_arguments, print_table
from assertion.formats import options_from, read
from assertion.records import ATTRIBUTES
from assertion.scoring import agreement_json, align_raters
from assertion.stats.agreement import COEFFICIENTS, NO_OVERLAP, Agreement


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("raters", nargs="+", metavar="RATER", help="a file with a rater's labels")
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = options_from(vars(args))
    sources = {f"{n}: {path}": read(path, args.format, options) for n, path in enumerate(args.raters, 1)}
    alignment = align_raters(sources, args.group_by)
    agreements = alignment.agreements()
    report = agreement_json(agreements)
    if args.json:
        print(json.dumps(report, indent=2))
        return
    for attribute in report:
        print_attribute(attribute, agreements[attribute], list(alignment.layers))
    print("In brackets: 95% intervals. A label's column measures that label against the rest.")


def print_attribute(attribute: str, raters: Agreement, names: list[str]) -> None:
    if not raters.n:
        print(f"{attribute}: {NO_OVERLAP}\n")
        return
    values = ATTRIBUTES[attribute]
    labels = None, *range(len(values))
    print(f"{attribute}: n = {raters.n:,}, disputed {raters.disputed:,}")
    rows = [[name, *(raters.coefficient(name, label) for label in labels)] for name in COEFFICIENTS]
    print_table([["", "all labels", *values], *rows])
    if len(names) > 2:
        pairs = [[f"{names[a]} and {names[b]}", kappa.n, kappa] for (a, b), kappa in raters.pairs().items()]
        print_table([["pair", "n", "cohen_kappa"], *pairs])
