"""What the rating and adjudication screens offer: labels, questions and concepts, each with its key and its look."""

import zlib
from functools import lru_cache
from itertools import cycle
from typing import Any

from annotator.corpus.markup import look
from annotator.studies.models import Study
from assertion import STANDARD, Schema
from assertion.schema import CODE, Attribute, Question

DIGITS = "1234567890"
LETTERS = "qvyjihfed"  # letters that neither screen uses for a command
CONCEPT_KEY = "k"


def screen_choices(study: Study) -> dict[str, Any]:
    """The first attributes have a digit for each value. Any other, and a question, is opened by a `letter` first.

    The standard values keep their digits whatever is asked. Accepting a mention gives it each `usual` value that it
    lacks. Status has none, so a rater must choose it. If no standard attribute is asked, the first one has none.
    """
    asked, letters = study.asked, cycle(LETTERS)
    standard = iter(DIGITS)
    digits = {each.name: [next(standard) for _ in each.values] for each in STANDARD.attributes}
    digits = {name: keys for name, keys in digits.items() if name in asked.names}
    chosen_always = "status" if digits else next(iter(asked.names), "")
    free = list(DIGITS[max((DIGITS.index(keys[-1]) + 1 for keys in digits.values()), default=0) :])
    for each in asked.attributes:
        if each.name not in digits and len(each.values) <= len(free):
            digits[each.name], free = free[: len(each.values)], free[len(each.values) :]

    def group(part: Attribute | Question) -> dict[str, Any]:
        count = len(part.values)
        keys = digits.get(part.name) or (DIGITS if count <= len(DIGITS) else [f"{n + 1:02}" for n in range(count)])
        return {
            "name": part.name,
            "title": part.text if isinstance(part, Question) else _words(part.name).capitalize(),
            "letter": "" if part.name in digits else next(letters),
            "values": [
                {"name": value, "title": _words(value), "key": key, "look": _look(part, value)}
                for value, key in zip(part.values, keys, strict=False)
            ],
        }

    return {
        "attributes": [
            group(each) | {"default": each.default, "usual": None if each.name == chosen_always else each.default}
            for each in asked.attributes
        ],
        "questions": [group(each) for each in asked.questions],
        "concepts": {"key": CONCEPT_KEY, "listed": study.listed_concepts} if CODE in study.compared else None,
        "token": choices_token(study),
    }


def _words(name: str) -> str:
    return name.replace("_", " ")


def _look(part: Attribute | Question, value: str) -> str:
    """A value that follows from a standard label looks like that label."""
    follows = part.follows if isinstance(part, Attribute) else ()
    return next((label for label, implied in follows if implied == value), look(part.name, value))


def choices_token(study: Study) -> int:
    """Changes with what the screen offers, so that an open screen can tell when to load again."""
    return _token(study.asked, study.asks_concepts and str(study.listed_concepts))


@lru_cache(maxsize=64)
def _token(asked: Schema, concepts: object) -> int:
    return zlib.crc32(repr((asked, concepts)).encode())
