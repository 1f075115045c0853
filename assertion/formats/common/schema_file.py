"""A schema file: the TOML that adds attributes, types of mention and questions to the standard three."""

import tomllib
from typing import Any

from assertion.errors import InputError
from assertion.formats.common.decoding import read_text
from assertion.formats.common.sources import Source, StrPath
from assertion.schema import STANDARD, TYPE, Attribute, Question, Schema


def load_schema(path: StrPath) -> Schema:
    """The standard schema with what the file adds."""
    with Source(path) as source:
        if not source.single:
            raise InputError("a schema is one TOML file, not a folder or zip", source.name)
        text = read_text(source.entries[0])
    try:
        return _schema(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"broken TOML: {error}", source.name) from None
    except InputError as error:
        raise InputError(error.cause, source.name) from None


def _schema(data: dict[str, Any]) -> Schema:
    _table(data, "the file", ("attributes", "types", "questions"))
    attributes, questions = list(STANDARD.attributes), []
    if "types" in data:
        types = _values(data["types"], "types")
        attributes.append(Attribute(TYPE, types, next(iter(types), None)))
    for name, about in _table(data.get("attributes", {}), "[attributes]").items():
        _table(about, f"[attributes.{name}]", ("values", "default", "follows"))
        values = _values(about.get("values"), f"the values of {name}")
        follows = tuple(_table(about.get("follows", {}), f"what {name} follows from").items())
        attributes.append(Attribute(name, values, about.get("default"), follows))
    for name, about in _table(data.get("questions", {}), "[questions]").items():
        _table(about, f"[questions.{name}]", ("text", "values"))
        values = _values(about.get("values"), f"the values of {name}")
        questions.append(Question(name, str(about.get("text", name)), values))
    return Schema(tuple(attributes), tuple(questions))


def _table(table: Any, name: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{name} must be a TOML table")
    if keys and (unknown := table.keys() - keys):
        raise InputError(f"{name} has “{min(unknown)}”, but can have only {', '.join(keys)}")
    return table


def _values(values: Any, name: str) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f'{name} must be a list of words in quotation marks, such as ["yes", "no"]')
    return tuple(values)
