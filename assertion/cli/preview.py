"""Show how a file would be read: its format, columns, raters and labels. Nothing is written."""

import argparse

from assertion.cli.files import totals
from assertion.errors import InputError
from assertion.formats import add_read_arguments, options_from, preview
from assertion.formats.common.previewing import PREVIEWED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="a file, folder or zip")
    parser.add_argument("--all", action="store_true", help="check the whole of a large file, not just its start")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    found = preview(args.input, args.format, options_from(vars(args)), None if args.all else PREVIEWED)
    facts = {
        "Format": found.format,
        "Read": totals(found.summary) + ("" if found.complete else ", which is not the whole file"),
        "Sheets": ", ".join(found.sheets),
        "Columns": ", ".join(found.header),
        **{f"  {role}": column for role, column in found.columns.items()},
        "Raters": ", ".join(found.raters),
        "Labelled": ", ".join(f"{name} ({count:,})" for name, count in found.summary.labelled.items()),
        "First ids": ", ".join(dict.fromkeys(document.id for document in found.documents)),
    }
    for name, fact in facts.items():
        if fact:
            print(f"{name + ':':15}{fact}")
    labels = found.label_map | dict.fromkeys(found.unmapped, "?")
    if labels:
        print("Labels:")
    for label, target in labels.items():
        print(f"  {label:40} {found.label_counts[label]:7,}  -> {target}")
    for note in found.summary.notes:
        print(note)
    if found.error:
        raise found.error
    if found.unmapped:
        raise InputError("say what each label marked ? means, with --map LABEL:TARGET")
