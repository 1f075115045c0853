"""What the commands that take a vocabulary share: the flags that correct a guess, and the preview as text."""

import argparse
from collections.abc import Mapping
from typing import Any

from assertion.concepts.options import TERM_COLUMNS, VocabularyOptions
from assertion.concepts.previewing import VocabularyPreview
from assertion.concepts.terms import UmlsFilter


def add_column_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group('reading a table (each is guessed unless given; "" is no column)')
    for role, meaning in TERM_COLUMNS.items():
        group.add_argument(f"--{role.replace('_', '-')}-column", metavar="NAME", help=f"the column with {meaning}")
    group.add_argument("--sheet", metavar="NAME", help="read only this sheet of a workbook")


def vocabulary_options(given: Mapping[str, Any], umls: UmlsFilter, *, code_all: bool = False) -> VocabularyOptions:
    """From `sheet` and each role's `ROLE_column`, which are None or missing where they are to be guessed."""
    columns = {role: name for role in TERM_COLUMNS if (name := given.get(f"{role}_column")) is not None}
    return VocabularyOptions(columns, given.get("sheet") or None, umls, code_all)


def describe_preview(found: VocabularyPreview) -> str:
    reading = found.reading
    read = f"{found.terms:,} terms of {found.concepts:,} concepts" + ("" if found.complete else ", and there are more")
    facts = [
        ("Format", reading.summary.format),
        ("Read", read if found.terms else ""),
        ("Sheets", ", ".join(reading.sheets)),
        ("Columns", ", ".join(reading.header)),
        *((f"  {role}", heading) for heading, role in reading.roles.items()),
    ]
    lines = [f"{name}: {fact}" for name, fact in facts if fact]
    lines += ["First concepts:"] if found.first else []
    lines += [
        f"  {name} [{code or 'no code'}]: {' | '.join(t.text for t in terms)}" for code, name, terms in found.first
    ]
    return "\n".join(lines + reading.notes)
