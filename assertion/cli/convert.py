"""Turn notes and their labels from one file format into another."""

import argparse
from collections.abc import Iterable, Iterator

from assertion.cli.files import add_file_arguments, output_format, prepare_output, report, totals, with_progress
from assertion.errors import InputError
from assertion.formats import Summary, options_from, read, write
from assertion.formats.common.registry import WRITABLE
from assertion.records import Document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--only-rater", metavar="NAME", help="of a file with several raters, take only this one's work")


def run(args: argparse.Namespace) -> None:
    format = output_format(args)
    if not format:
        raise InputError(f"name the output's format with --to: {', '.join(WRITABLE)}", args.output)
    prepare_output(args.output, args.input)
    reading, options = Summary(), options_from(vars(args))
    documents = with_progress(read(args.input, args.format, options, reading), reading)
    chosen = _by_rater(documents, args.only_rater) if args.only_rater else documents
    writing = write(chosen, args.output, format, options.schema)
    report(f"Converted {totals(writing)} from {reading.format} to {format}.", reading, writing)


def _by_rater(documents: Iterable[Document], rater: str) -> Iterator[Document]:
    raters = set()
    for document in documents:
        raters.add(document.rater or "")
        if document.rater == rater:
            yield document
    if rater not in raters:
        raise InputError(f"there is no rater “{rater}”; the file names {', '.join(sorted(raters - {''})) or 'none'}")
