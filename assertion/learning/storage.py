"""The model file: gzip around two lines of JSON, and then the weights as plain little-endian numbers.

The first line names the format and its version. The second holds what the model builds on, the heads, the report
and, since release 0.2, the digests of its notes.
A model of version 1 builds on a rule set, which it holds; one of version 2 on `neural`, whose fingerprint it holds.
"""

import gzip
import json
import math
import struct
import zlib
from os import PathLike
from typing import Any, NamedTuple

from assertion.errors import InputError
from assertion.formats.common.outputs import atomic_file
from assertion.learning.digests import Digests
from assertion.records import ATTRIBUTES
from assertion.rules import RuleSet
from assertion.schema import Attribute

FORMAT, ON_RULES, ON_NEURAL = "pertinent-model", 1, 2
LARGEST_HEADER, LARGEST_WEIGHTS = 8_000_000, 42_000_000  # bytes, unpacked
LARGEST_REPORT = 50_000
LARGEST_NUMBER = 1000  # real slopes and intercepts are below 10
_DAMAGE = (
    gzip.BadGzipFile,
    EOFError,
    zlib.error,
    struct.error,
    ValueError,
    TypeError,
    KeyError,
    OverflowError,
    RecursionError,
)

Weights = dict[int, tuple[int, ...]]  # by a clue's hash: a score for every label, in the order of the heads


class Head(NamedTuple):
    """How one attribute is decided."""

    attribute: str
    overrules: bool  # if not, the label is the rules' and the model adds only its confidence
    slope: float  # with `intercept`, calibrates a label's log-odds into its confidence
    intercept: float
    values: tuple[str, ...]

    def confidence(self, odds: float) -> float:
        return round((1 + math.tanh((self.slope * odds + self.intercept) / 2)) / 2, 4)


ModelParts = tuple[RuleSet | str, tuple[Head, ...], Weights, dict[str, Any], Digests]


def _row(heads: tuple[Head, ...]) -> struct.Struct:
    return struct.Struct(f"<I{sum(len(head.values) for head in heads)}h")


def write_model(path: str | PathLike[str], parts: ModelParts) -> None:
    base, heads, weights, report, digests = parts
    header: dict[str, Any] = {"heads": [head._asdict() for head in heads], "report": report, "digests": sorted(digests)}
    if isinstance(base, RuleSet):
        version = ON_RULES
        header |= {"rules": base.source, "rules_name": base.name}
    else:
        version = ON_NEURAL
        header |= {"neural": base}
    lines = f"{json.dumps({'format': FORMAT, 'version': version})}\n{json.dumps(header)}\n".encode()
    row = _row(heads)
    rows = b"".join(row.pack(bucket, *scores) for bucket, scores in sorted(weights.items()))
    with atomic_file(path) as stream:
        stream.write(gzip.compress(lines + rows, mtime=0))


def read_model(path: str | PathLike[str]) -> ModelParts:
    try:
        with gzip.open(path) as stream:
            return _read(stream)
    except InputError as error:
        raise InputError(error.cause, str(path)) from None
    except _DAMAGE:
        raise InputError("this is not a Pertinent model, or it is damaged", str(path)) from None
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", str(path)) from None


def _read(stream: gzip.GzipFile) -> ModelParts:
    stamp = json.loads(stream.readline(1000))
    _require(stamp["format"] == FORMAT and type(stamp["version"]) is int)
    if stamp["version"] not in (ON_RULES, ON_NEURAL):
        raise InputError(f"this model has format version {stamp['version']}, which needs a later release of Pertinent")
    header = json.loads(stream.readline(LARGEST_HEADER))
    base = _rules(header) if stamp["version"] == ON_RULES else str(header["neural"])
    heads = tuple(map(_head, header["heads"]))
    attributes = {head.attribute for head in heads}
    _require(0 < len(heads) == len(attributes & set(base.attributes) if isinstance(base, RuleSet) else attributes))
    _require(_is_report(header["report"]))
    digests = frozenset(header.get("digests", ()))
    _require(all(type(digest) is int and 0 < digest < 2**64 for digest in digests))

    row = _row(heads)
    rows = list(row.iter_unpack(stream.read(LARGEST_WEIGHTS)))
    _require(not stream.read(1))  # reading to the end also checks gzip's checksum
    return base, heads, {numbers[0]: numbers[1:] for numbers in rows}, header["report"], digests


def _rules(header: dict[str, Any]) -> RuleSet:
    _require(isinstance(header["rules"], str) and isinstance(header["rules_name"], str))
    try:
        return RuleSet.parse(header["rules"], header["rules_name"][:200])
    except InputError as error:
        raise InputError(f"the model's rule set is faulty, at line {error.line}: {error.cause}") from None


def _head(stored: dict[str, Any]) -> Head:
    name = stored["attribute"]
    attribute = Attribute(name, ATTRIBUTES.get(name) or tuple(stored["values"]))  # which checks the names
    head = Head(**stored | {"values": attribute.values})
    _require(isinstance(head.overrules, bool) and "".join(head.values).isprintable())
    _require(abs(head.slope) + abs(head.intercept) < LARGEST_NUMBER)  # false for NaN too
    return head


def _is_report(report: Any) -> bool:
    """Whether it has the parts that callers show, is small, and has no NaN."""
    return (
        len(json.dumps(report, allow_nan=False)) < LARGEST_REPORT
        and all(type(report[count]) is int for count in ("mentions", "groups", "folds"))
        and isinstance(report["attributes"], dict)
        and all(type(one["learned"]) is bool and type(one["reason"]) is str for one in report["attributes"].values())
    )


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
