"""What `score` and `agree` share: their options and their tables."""

import argparse
from collections.abc import Sequence

from assertion.formats import add_read_arguments
from assertion.stats import Estimate


def add_statistics_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument(
        "--group-by",
        metavar="FIELD",
        help="the metadata field whose documents the intervals treat as one cluster (default: patient, where given)",
    )
    add_read_arguments(parser)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns, then the reason for each undefined estimate, under its column and row headings."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print(" ", "  ".join(map(str.ljust, line, widths)).rstrip())
    for row in rows:
        for heading, cell in zip(rows[0], row, strict=True):
            if isinstance(cell, Estimate) and cell.reason:
                print(f"  {row[0]}, {heading}: undefined because {cell.reason}")
    print()
