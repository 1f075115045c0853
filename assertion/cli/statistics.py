"""What `score` and `agree` share."""

import argparse

from assertion.formats import add_read_arguments

INTERVALS = "Under each estimate is its 95% interval."


def add_statistics_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument(
        "--group-by",
        metavar="FIELD",
        help="the metadata field whose documents the intervals treat as one cluster (default: patient, where given)",
    )
    add_read_arguments(parser)
