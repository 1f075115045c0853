"""What `score` and `agree` share."""

import argparse
import sys
from collections.abc import Iterable

from assertion.formats import add_read_arguments

INTERVALS = "Under each estimate is its 95% interval."


def add_statistics_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument(
        "--group-by",
        metavar="FIELD",
        help="the metadata field that names the patient, whose documents are one cluster (default: patient)",
    )
    add_read_arguments(parser)


def print_notes(notes: Iterable[str]) -> None:
    """Print to standard error, since JSON may be going to standard output."""
    for note in notes:
        print("note:", note, file=sys.stderr)
