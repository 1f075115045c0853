"""The user's corrections to what a reader would guess."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from assertion.errors import InputError
from assertion.formats.common.labels import LABEL_TARGETS, parse_target
from assertion.formats.common.registry import READABLE
from assertion.formats.common.schema_file import load_schema
from assertion.schema import STANDARD, Schema

VERSION = 1
COLUMN_ROLES = {
    "id": "the note's id",
    "text": "the note's text",
    "patient": "the patient",
    "rater": "who gave the labels",
    "mention": "the mention's words",
    "start": "the mention's first offset",
    "end": "the offset after the mention",
    **{name: f"the mention's {name}" for name in STANDARD.names},
    "code": "the mention's concept code",
    "question": "a question about the note",
    "answer": "the answer to that question",
}


@dataclass
class ReadOptions:
    """Whatever is left out here is guessed."""

    columns: dict[str, str] = field(default_factory=dict)  # role -> the column's name, or "" for none
    label_map: dict[str, str] = field(default_factory=dict)  # "POLARITY=NEG" or "type=*" -> target, see LABEL_TARGETS
    sheet: str | None = None
    name: str | None = None  # the file's own name, where an upload is stored under another
    schema: Schema = STANDARD  # the labels to read; `to_json` leaves it out
    skip_faulty: bool = False  # take the other documents, and name the faulty ones in the summary
    # These three are not stored either. With the known text of each id, a file may lack the text. Unless it holds
    # people's labels, it is then a system's output, whose mentions are placed by their quotes if need be.
    text_of: Callable[[str], str | None] | None = None
    by_people: bool = False
    fields_only: bool = False  # with `text_of`: a table that has no text is a row a note, and lists no labels

    @property
    def from_system(self) -> bool:
        return self.text_of is not None and not self.by_people

    def __post_init__(self) -> None:
        for pairs in self.columns, self.label_map:
            if not isinstance(pairs, dict) or not all(isinstance(word, str) for word in [*pairs, *pairs.values()]):
                raise InputError("columns and label_map must each pair a name with a name")
        if not all(isinstance(name, str | None) for name in (self.sheet, self.name)):
            raise InputError("sheet and name must be text")
        if not isinstance(self.skip_faulty, bool):
            raise InputError("skip_faulty must be true or false")
        if unknown := self.columns.keys() - COLUMN_ROLES.keys():
            raise InputError(f"“{min(unknown)}” is not a column's role; those are {', '.join(COLUMN_ROLES)}")
        for target in self.label_map.values():
            parse_target(target, self.schema)

    def to_json(self) -> dict[str, Any]:
        stored = "columns", "label_map", "sheet", "name", "skip_faulty"
        return {"version": VERSION, **{name: getattr(self, name) for name in stored}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any] | None, schema: Schema = STANDARD) -> "ReadOptions":
        data = data or {}
        if not isinstance(data, Mapping) or data.get("version", VERSION) != VERSION:
            raise InputError("these import options are not ones that this release can read")
        columns, label_map = data.get("columns") or {}, data.get("label_map") or {}
        return cls(columns, label_map, data.get("sheet"), data.get("name"), schema, data.get("skip_faulty", False))


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that correct a guess. The format lands in `format`, and `options_from` gathers the rest."""
    group = parser.add_argument_group("reading (each is guessed unless given)")
    group.add_argument("--format", choices=READABLE, metavar="FORMAT", help=", ".join(READABLE))
    for role, meaning in COLUMN_ROLES.items():
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the column with {meaning}")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument(
        "--map",
        action="append",
        metavar="LABEL:TARGET",
        help=f"what one of the file's labels means, as in POLARITY=NEG:absent; targets are {', '.join(LABEL_TARGETS)}",
    )
    group.add_argument("--schema", metavar="FILE", help="a TOML file of further attributes, types and questions")
    group.add_argument("--skip-faulty", action="store_true", help="leave out faulty documents, and take the others")


def options_from(args: Mapping[str, Any]) -> ReadOptions:
    """The options given by the flags of `add_read_arguments`."""
    schema = load_schema(args["schema"]) if args.get("schema") else STANDARD
    columns = {role: name for role in COLUMN_ROLES if (name := args.get(f"{role}_column")) is not None}
    label_map = {}
    for pair in args.get("map") or ():
        label, _, target = pair.rpartition(":")
        if not label:
            raise InputError(f"--map takes LABEL:TARGET, as in POLARITY=NEG:absent, not “{pair}”")
        label_map[label] = target
    return ReadOptions(columns, label_map, args.get("sheet"), schema=schema, skip_faulty=bool(args.get("skip_faulty")))
