"""Show how a vocabulary is read, or save it as a CSV file to edit or to share."""

import argparse
import sys

from assertion.concepts import UmlsFilter, Vocabulary
from assertion.concepts.arguments import add_column_arguments, describe_preview, vocabulary_options
from assertion.concepts.previewing import preview_vocabulary
from assertion.errors import InputError


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m assertion.concepts", description=__doc__)
    parser.add_argument("source", nargs="?", help="a table, list, OBO file, or UMLS folder or zip (default: built-in)")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--output", help="the CSV file to write")
    action.add_argument("--preview", action="store_true", help="show the columns and first concepts, and write nothing")
    add_column_arguments(parser)
    for field, preset in UmlsFilter()._asdict().items():
        explanation = f"UMLS only; with no name, all are kept (default: {' '.join(preset)})"
        parser.add_argument(f"--{field.replace('_', '-')}", nargs="*", default=preset, metavar="NAME", help=explanation)
    args = parser.parse_args(arguments)
    if args.preview and not args.source:
        parser.error("--preview needs a file")
    options = vocabulary_options(vars(args), UmlsFilter(args.sources, args.semantic_types, args.languages))
    try:
        if args.preview:
            found = preview_vocabulary(args.source, options)
            print(describe_preview(found))
            if found.error:
                raise found.error
        else:
            vocabulary = Vocabulary.load(args.source, options) if args.source else Vocabulary.default()
            vocabulary.save(args.output)
            print(f"Saved {len(vocabulary):,} terms.", *vocabulary.notes, sep="\n  ", file=sys.stderr)
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
