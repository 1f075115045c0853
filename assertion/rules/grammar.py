"""Patterns that recognise lists and clauses. They are built from the words in a lexicon's [grammar] groups."""

import re
from collections.abc import Iterable

from assertion.rules.groups import GRAMMAR_PARTS
from assertion.rules.lexicon import Lexicon

# Format 1 had no [grammar] groups: the engine knew these words, and a lexicon of that format still gets them.
_FORMAT_1_WORDS = {
    "and": ["and"],
    "or": ["or", "nor"],
    "but": ["but"],
    "with": ["with"],
    "denial": ["no", "not", "nil", "without", "denies", "denied"],
    "verb": ["was", "were", "is", "are", "showed", "revealed"],
}


class Grammar:
    def __init__(self, lexicon: Lexicon) -> None:
        words = _FORMAT_1_WORDS if lexicon.format == 1 else _words(lexicon)
        and_, or_, but, with_, denial, verb, subject, article = (_any_of(words.get(part, ())) for part in GRAMMAR_PARTS)
        to_or = rf"(?:[^;:. ]{{0,60}}+ (?!(?:{and_}|{with_}|{but}|{denial}) )){{1,20}}?{or_} "
        self.list_goes_on = re.compile(to_or, re.IGNORECASE)
        self.passes_comma = re.compile(rf"{to_or}|(?:, (?!{and_} )[^,;:.]{{1,40}}+){{1,8}}, {and_} ", re.IGNORECASE)
        # A stop inside an item is also passed if two more short items follow: "pain after meals, nausea, vomiting".
        self.passes_stop = re.compile(
            rf"{to_or}|(?<!, )(?!{and_} |{with_} )[^,;:.]{{0,30}}+(?:, [^,;:.]{{1,25}}+(?![^,.])){{2}}", re.IGNORECASE
        )
        self.conjunction = re.compile(rf"\s(?:{and_}|{or_}|&)\s", re.IGNORECASE)
        self.new_clause = re.compile(rf";| (?:{but}|{verb}) ", re.IGNORECASE)
        self.subject = re.compile(rf"\b{subject} ", re.IGNORECASE)
        self.second_subject = re.compile(rf" {and_} (?={article} )", re.IGNORECASE)

        # These are sought as plain text, which format 1 did in small letters only.
        cases = (str.lower,) if lexicon.format == 1 else (str.lower, str.upper)
        self.ands = tuple(case(word) for word in words["and"] for case in cases)
        joiners = (case(word) for part in ("and", "but", "with") for word in words[part] for case in cases)
        self.item_breaks = (",", ")", ";", ":", *(f" {word} " for word in joiners))

    def last_and(self, sentence: str, low: int, high: int, after: str = "") -> int:
        """Where the last "and" starts, counting the space and any sign before it; -1 if there is none."""
        last = -1
        for word in self.ands:
            last = max(last, sentence.rfind(f"{after} {word} ", low, high))
        return last

    def first_and(self, sentence: str, low: int, high: int) -> int:
        """Where the space before the first "and" is; -1 if there is none."""
        return min((at for word in self.ands if (at := sentence.find(f" {word} ", low, high)) >= 0), default=-1)


def _words(lexicon: Lexicon) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {part: [] for part in GRAMMAR_PARTS}
    for entry in lexicon.entries:
        if entry.group.role == "grammar":
            words[entry.group.name] += entry.phrases
    return words


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words)) or '(?!)'})"
