"""What a study labels: the attributes of a mention, its type among them, and the questions about a whole item."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from assertion.errors import InputError

# An attribute's name is a key of the mention in the exchange format, beside these.
RESERVED_NAMES = frozenset({"start", "end", "text", "code", "cues", "confidence"})
CODE = "code"  # a mention's concept, where it is compared or chosen as its labels are
TYPE = "type"  # a mention's type is an attribute like any other, under this name
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


@dataclass(frozen=True)
class Attribute:
    """Something that is said of each mention. `default` is its value where the text gives no sign, if it has one.

    `follows` pairs standard labels with the values that they imply: the first pair that fits gives the value, and the
    default stands where none does. With that, an engine that knows only the standard three can suggest it.
    """

    name: str
    values: tuple[str, ...]
    default: str | None = None
    follows: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        _check_choices(self.name, self.values)
        if self.default is not None and self.default not in self.values:
            raise InputError(f"the default of “{self.name}”, “{self.default}”, is not one of its values")
        for label, value in self.follows:
            if label not in ATTRIBUTE_OF:
                raise InputError(f"“{self.name}” can follow from {', '.join(ATTRIBUTE_OF)}, but not from “{label}”")
            if value not in self.values:
                raise InputError(f"“{value}”, which is to follow from {label}, is not a value of {self.name}")


@dataclass(frozen=True)
class Question:
    """A single-choice question about a whole item."""

    name: str
    text: str
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        _check_choices(self.name, self.values)


@dataclass(frozen=True)
class Schema:
    """The labels that a study uses. Two attributes may share a value's name, so a label is always a pair."""

    attributes: tuple[Attribute, ...] = ()
    questions: tuple[Question, ...] = ()

    def __post_init__(self) -> None:
        names = [*self.names, *(question.name for question in self.questions)]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"the schema has “{name}” twice")

    @property
    def names(self) -> tuple[str, ...]:
        """The attributes' names, in order."""
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def types(self) -> tuple[str, ...]:
        """The types of mention, where there is more than one."""
        return self.values.get(TYPE, ())

    @property
    def values(self) -> dict[str, tuple[str, ...]]:
        """Each attribute's values, by its name."""
        return {attribute.name: attribute.values for attribute in self.attributes}

    @property
    def defaults(self) -> dict[str, str]:
        """The default of each attribute that has one."""
        return {attribute.name: attribute.default for attribute in self.attributes if attribute.default}

    def __getitem__(self, name: str) -> Attribute:
        for attribute in self.attributes:
            if attribute.name == name:
                return attribute
        raise KeyError(name)

    def only(self, names: Iterable[str]) -> "Schema":
        """The same schema with just the named attributes."""
        wanted = set(names)
        return replace(self, attributes=tuple(each for each in self.attributes if each.name in wanted))

    def check(self, labels: Mapping[str, object]) -> None:
        """Refuse a label that the schema lacks."""
        known = self.values
        for name, value in labels.items():
            if name not in known:
                raise InputError(f"“{name}” is not an attribute; the attributes are {', '.join(known)}")
            if value not in known[name]:
                raise InputError(f"“{value}” is not a value of {name}; its values are {', '.join(known[name])}")

    def check_answers(self, answers: Mapping[str, object]) -> None:
        """Refuse an answer that no question has."""
        known = {question.name: question.values for question in self.questions}
        for name, value in answers.items():
            if name not in known:
                raise InputError(f"“{name}” is not a question; the questions are {', '.join(known) or 'none'}")
            if value not in known[name]:
                raise InputError(f"“{value}” is not an answer to {name}; its answers are {', '.join(known[name])}")

    def to_json(self) -> dict[str, Any]:
        """Lists, not objects, since a database's JSON may not keep the order of keys."""
        return {
            "attributes": [
                {"name": a.name, "values": list(a.values), "default": a.default}
                | ({"follows": [list(pair) for pair in a.follows]} if a.follows else {})
                for a in self.attributes
            ],
            "questions": [{"name": q.name, "text": q.text, "values": list(q.values)} for q in self.questions],
        }

    @classmethod
    def from_json(cls, data: Any) -> "Schema":
        """The reverse of `to_json`."""
        try:
            return cls(
                tuple(
                    Attribute(a["name"], _listed(a["values"]), a.get("default"), _pairs(a.get("follows", [])))
                    for a in data["attributes"]
                ),
                tuple(Question(q["name"], q["text"], _listed(q["values"])) for q in data["questions"]),
            )
        except (KeyError, TypeError) as error:
            raise InputError("a schema must list its attributes and questions") from error


def _listed(values: object) -> tuple[str, ...]:
    if not isinstance(values, list):  # a string would pass as a list of its letters
        raise TypeError
    return tuple(values)


def _pairs(pairs: Any) -> tuple[tuple[str, str], ...]:
    if any(len(_listed(pair)) != 2 for pair in pairs):
        raise TypeError
    return tuple(map(tuple, pairs))


def _are_distinct_words(values: tuple[str, ...]) -> bool:
    return all(isinstance(value, str) and value for value in values) and len(set(values)) == len(values)


def _check_choices(name: str, values: tuple[str, ...]) -> None:
    if not _NAME.fullmatch(name) or name in RESERVED_NAMES:
        raise InputError(
            f"“{name}” can't be a name: use up to 40 small letters, digits and _, "
            f"and none of {', '.join(sorted(RESERVED_NAMES))}"
        )
    if len(values) < 2 or not _are_distinct_words(values):
        raise InputError(f"“{name}” needs two or more values, all different")


STANDARD = Schema(
    (
        Attribute("status", ("present", "absent", "ambiguous"), default="present"),
        Attribute("temporality", ("recent", "historical", "hypothetical"), default="recent"),
        Attribute("experiencer", ("patient", "other"), default="patient"),
    )
)
ATTRIBUTE_OF = {value: attribute.name for attribute in STANDARD.attributes for value in attribute.values}

# The six assertions of the 2010 i2b2/VA challenge. Nothing in the standard three implies "conditional".
I2B2_ASSERTION = Attribute(
    "assertion",
    ("present", "absent", "possible", "conditional", "hypothetical", "associated_with_someone_else"),
    default="present",
    follows=(
        ("other", "associated_with_someone_else"),
        ("hypothetical", "hypothetical"),
        ("absent", "absent"),
        ("ambiguous", "possible"),
    ),
)
