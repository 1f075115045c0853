"""Stream the items of a large JSON file, and check their shapes."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, TextIO, TypeVar

import orjson

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.decoding import open_text
from assertion.formats.common.sources import SourceFile

T = TypeVar("T")
KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
HUGE = 2**63  # from here on, databases and JSON libraries round a whole number, or refuse it


def opening(entry: SourceFile) -> str:
    """How a file starts."""
    with open_text(entry) as stream:
        return stream.read(1 << 16).lstrip()


class _LimitedStream:
    """Gives the parser UTF-8, and stops it when one item grows past the limits."""

    def __init__(self, stream: TextIO, file: str) -> None:
        self.stream, self.file = stream, file
        self.pending = 0
        self.depth = _NestingDepth()

    def read(self, size: int) -> bytes:
        data = self.stream.read(size).encode()
        self.pending += len(data)
        if self.pending > limits.RECORD_BYTES:
            raise InputError(f"one item is over {limits.RECORD_BYTES // limits.MB} MB, which is the limit", self.file)
        if self.depth.after(data) > limits.JSON_DEPTH:
            raise InputError(f"the JSON is nested over {limits.JSON_DEPTH} deep, which is the limit", self.file)
        return data


class _NestingDepth:
    """Tracks how deeply the JSON is nested. The parser's memory grows with the square of that depth."""

    def __init__(self) -> None:
        self.depth, self.in_string, self.carried = 0, False, b""

    def after(self, block: bytes) -> int:
        block = (self.carried + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        self.carried = b"\\" if block.endswith(b"\\") else b""
        pieces = block.split(b'"')
        outside = b"".join(pieces[self.in_string :: 2])
        self.in_string ^= len(pieces) % 2 == 0
        self.depth += outside.count(b"[") + outside.count(b"{") - outside.count(b"]") - outside.count(b"}")
        return self.depth


def items(entry: SourceFile, prefix: str) -> Iterator[Any]:
    """The values at an ijson prefix, such as "documents.item"."""
    import ijson

    with open_text(entry) as stream:
        feed = _LimitedStream(stream, entry.label)
        number = 0
        try:
            for item in ijson.items(feed, prefix, multiple_values=True, buf_size=4096):
                feed.pending = 0
                number += 1
                yield item
        except (ijson.JSONError, UnicodeError) as error:
            cause = str(error).removeprefix("b'").replace("\\n", "\n").partition("\n")[0]
            raise InputError(f"broken JSON after {number:,} whole items ({cause})", entry.label) from None


def any_member(parent: Any, key: str) -> Any:
    if not isinstance(parent, dict):
        raise InputError(f"expected an object with “{key}”")
    return parent.get(key)


def member(parent: Any, key: str, kind: type[T], required: bool = False) -> T:
    """A member of a JSON object. One that is missing or null is empty, unless it is required."""
    value = any_member(parent, key)
    if value is None and not required:
        return kind()
    if not isinstance(value, kind):
        raise InputError(f"“{key}” must be {KINDS[kind]}")
    return value


def identifier(value: Any, key: str) -> str:
    if type(value) not in (str, int):
        raise InputError(f"“{key}” is missing, or is neither a string nor a whole number")
    return str(value)


def exact(value: Any, levels: float = math.inf) -> Any:
    """A parsed value as it can be stored: a huge whole number as its digits, and ijson's decimals as floats.

    Raises RecursionError if it has more than `levels` of nesting.
    """
    kind = type(value)
    if kind is dict or kind is list:
        if not levels:
            raise RecursionError
        if kind is list:
            return [exact(item, levels - 1) for item in value]
        return {key: item if type(item) is str else exact(item, levels - 1) for key, item in value.items()}
    if kind is Decimal:
        return float(value)
    return str(value) if kind is int and abs(value) >= HUGE else value


def as_text(value: Any) -> str:
    """A JSON value, for a format that holds only strings."""
    value = value if type(value) is str else exact(value)
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def loads(text: str) -> Any:
    """orjson rounds a huge whole number, so the rare record that has one is parsed again."""
    record = orjson.loads(text)
    if not isinstance(record, dict):
        return record
    unseen = [value for key, value in record.items() if type(value) is not str and key != "mentions"]
    for value in unseen:
        kind = type(value)
        if kind is float and abs(value) >= HUGE:
            with suppress(RecursionError):  # so deep a record is refused later
                return json.loads(text)
        elif kind is dict or kind is list:
            unseen += value.values() if kind is dict else value
    return record


def parse_line(line: str, number: int, file: str) -> Any:
    try:
        return loads(line)
    except orjson.JSONDecodeError as error:
        raise InputError(f"broken JSON at column {error.colno}: {error.msg}", file, number) from None
