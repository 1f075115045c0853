"""Save a vocabulary as a CSV file to edit or to share, optionally with another UMLS filter than the paper's."""

import argparse

from assertion.concepts import UmlsFilter, Vocabulary
from assertion.errors import InputError


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m assertion.concepts", description=__doc__)
    parser.add_argument("source", nargs="?", help="a table, list, OBO file, or UMLS folder or zip (default: built-in)")
    parser.add_argument("--output", required=True, help="the CSV file to write")
    for field, preset in UmlsFilter()._asdict().items():
        explanation = f"UMLS only; with no name, all are kept (default: {' '.join(preset)})"
        parser.add_argument(f"--{field.replace('_', '-')}", nargs="*", default=preset, metavar="NAME", help=explanation)
    args = parser.parse_args(arguments)
    try:
        keep = UmlsFilter(args.sources, args.semantic_types, args.languages)
        vocabulary = Vocabulary.load(args.source, umls=keep) if args.source else Vocabulary.default()
        vocabulary.save(args.output)
    except InputError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
