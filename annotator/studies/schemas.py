"""A study's own attributes, types of mention and questions: adding, replacing and checking them. No database here."""

from collections.abc import Iterable, Mapping, Sequence

from assertion import STANDARD, InputError, Schema
from assertion.schema import Attribute, Question

Part = Attribute | Question

MOST_PARTS = 40
MOST_VALUES = 36  # as many as fit the rating screen
LONGEST_VALUE = 60
LONGEST_QUESTION = 300
# The API and the exports put these beside a mention's labels.
TAKEN_NAMES = frozenset({"concept", "confirmed", "mention", "source", "span", "suggested"})


def parts_of(schema: Schema) -> dict[str, Part]:
    parts: list[Part] = [*schema.attributes, *schema.questions]
    return {part.name: part for part in parts}


def own_parts(schema: Schema) -> dict[str, Part]:
    return {name: part for name, part in parts_of(schema).items() if name not in STANDARD.names}


def schema_of(parts: Iterable[Part]) -> Schema:
    parts = list(parts)
    attributes = tuple(part for part in parts if isinstance(part, Attribute))
    return Schema(attributes, tuple(part for part in parts if isinstance(part, Question)))


def with_part(schema: Schema, part: Part, replacing: str | None = None) -> Schema:
    """Add a part, or put it in the place of the one that is named."""
    parts = parts_of(schema)
    is_repeat = replacing is None and parts.get(part.name) == part  # as after Back in the browser
    if part.name in parts and part.name != replacing and not is_repeat:
        raise InputError(f"This study has “{part.name}” already. Choose another name.")
    return schema_of((parts | {replacing or part.name: part}).values())


def without_parts(schema: Schema, names: Sequence[str]) -> Schema:
    own = own_parts(schema)
    for name in names:
        if name not in own:
            raise InputError(f"“{name}” is not one of the study's own labels. Those are: {', '.join(own) or 'none'}.")
    return schema_of(part for name, part in parts_of(schema).items() if name not in names)


def check_schema(schema: Schema, before: Schema) -> None:
    """Refuse new or changed parts that the screens could not show."""
    parts, earlier = parts_of(schema), parts_of(before)
    for name in STANDARD.names:
        if parts.get(name) != earlier.get(name):
            raise InputError(
                f"“{name}” is a standard label, and can't be changed or removed. You can stop asking for it."
            )
    if len(parts) > MOST_PARTS:
        raise InputError(f"A study has up to {MOST_PARTS} attributes and questions.")
    for name, part in parts.items():
        if part == earlier.get(name):
            continue
        if name in TAKEN_NAMES and isinstance(part, Attribute):
            raise InputError(f"“{name}” has another use in exported files. Choose another name.")
        if len(part.values) > MOST_VALUES:
            raise InputError(f"“{name}” has {len(part.values):,} values, and the limit is {MOST_VALUES}.")
        if any(len(value) > LONGEST_VALUE or not value.isprintable() for value in part.values):
            raise InputError(f"Each value of “{name}” is one line of up to {LONGEST_VALUE} characters.")
        if len({value.casefold() for value in part.values}) < len(part.values):
            raise InputError(f"Two values of “{name}” differ only in capital letters.")
        if isinstance(part, Question) and not 0 < len(part.text.strip()) <= LONGEST_QUESTION:
            raise InputError(f"The question “{name}” needs a text of up to {LONGEST_QUESTION} characters.")


def checked_exclusions(excluded: Mapping[str, Sequence[str]], schema: Schema) -> dict[str, list[str]]:
    """For `Study.not_positive`, in the form in which it is stored."""
    for name, values in excluded.items():
        for value in values:
            schema.check({name: value})
        if values and set(values) == set(schema.values[name]):
            raise InputError(f"With every value of {name} left out, nobody could be positive.")
    return {name: sorted(set(values)) for name, values in sorted(excluded.items()) if values}


def exclusions_from(labels: Iterable[str]) -> dict[str, list[str]]:
    """From labels written as "status=absent"."""
    excluded: dict[str, list[str]] = {}
    for label in labels:
        name, _, value = label.partition("=")
        excluded.setdefault(name, []).append(value)
    return excluded
