"""A lexicon, read and ready to run."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from assertion.errors import InputError
from assertion.records import ATTRIBUTES, Mention
from assertion.rules.context_engine import ContextEngine
from assertion.rules.groups import DIRECTIONS, Group
from assertion.rules.lexicon import ALGORITHMS, LARGEST_SOURCE, Lexicon, read_lexicon, split_lines
from assertion.rules.negex_engine import NegexEngine
from assertion.rules.patterns import escape
from assertion.rules.verdicts import START
from assertion.schema import ATTRIBUTE_OF
from assertion.text.headings import Heading, Headings, heading_key
from assertion.text.line_breaks import restore_line_breaks
from assertion.text.sectioning import Section, find_sections


class AddedTerm(NamedTuple):
    text: str
    code: str | None
    match_case: bool


class RuleSet:
    """Cues, pseudo-cues, stops, headings and changes to the vocabulary, with the algorithm that runs them.

    It never changes: an edit makes a new one. Make one with `builtin`, `parse` or `load`.
    """

    slow = False

    def __init__(self, source: str, name: str | None = None) -> None:
        lexicon = read_lexicon(source)
        self.source = source
        self.algorithm = lexicon.algorithm
        self.name = name or lexicon.algorithm
        self.entries = lexicon.entries
        self.groups = lexicon.groups
        self.format = lexicon.format
        self._lines = {entry.rule: entry.line for entry in reversed(self.entries)}

        self.headings = _headings(lexicon)
        self.added_terms = [_term(e.phrases[0], e.group, e.line) for e in self.entries if e.group.role == "add terms"]
        self.removed_terms = [entry.phrases[0] for entry in self.entries if entry.group.role == "remove terms"]

        self._engine: ContextEngine | NegexEngine
        if self.algorithm in ("baseline", "negex"):
            for entry in self.entries:
                if entry.group.role == "heading":
                    raise InputError(f"{self.algorithm} reads no headings; use context or pertinent", line=entry.line)
                if "continues" in entry.group.flags or entry.group.role == "whole note":
                    raise InputError(f"{self.algorithm} reads one sentence at a time", line=entry.line)
            cued = {ATTRIBUTE_OF[entry.group.values[0]] for entry in self.entries if entry.group.role == "cue"}
            self.attributes = tuple(name for name in ATTRIBUTES if name == "status" or name in cued)
            self._engine = NegexEngine(lexicon, self.attributes)
        else:
            self.attributes = tuple(ATTRIBUTES)
            self._engine = ContextEngine(lexicon, self.headings)

    @staticmethod
    @cache
    def builtin(name: str) -> "RuleSet":
        """The rules of one of `ALGORITHMS`."""
        if name not in ALGORITHMS:
            raise InputError(f"'{name}' is not an algorithm: use one of {', '.join(ALGORITHMS)}")
        return RuleSet((Path(__file__).parent / "lexicons" / f"{name}.txt").read_text(encoding="utf-8"))

    @staticmethod
    def parse(source: str, name: str | None = None) -> "RuleSet":
        """Read a lexicon's text. A fault raises InputError with its line, and `name` as the file."""
        try:
            return RuleSet(source, name)
        except InputError as error:
            raise InputError(error.cause, name, error.line) from None

    @staticmethod
    def load(path: str | PathLike[str]) -> "RuleSet":
        """Read a lexicon file."""
        from assertion.formats import decode  # only here, so that the built-in rules load without it

        try:
            with Path(path).open("rb") as file:
                # Enough to be over the limit in any encoding, without reading a huge file whole.
                source = decode(file.read(4 * LARGEST_SOURCE + 4))
        except OSError as error:
            raise InputError(f"can't be read: {error.strerror}", str(path)) from None
        except InputError as error:
            raise InputError(error.cause, str(path)) from None
        return RuleSet.parse(source, Path(path).name)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the rules. Comments and blank lines change no label, so they don't count."""
        meaning = [(entry.rule, str(entry.group), entry.phrases, entry.before, entry.after) for entry in self.entries]
        # Runs made with a lexicon of format 1 are stored under its hash, so that hash must never change.
        engine = self.algorithm if self.format == 1 else f"{self.algorithm} {self.format}"
        return hashlib.sha256(ascii((engine, meaning)).encode()).hexdigest()[:16]

    def label(self, text: str, mentions: list[Mention]) -> None:
        """Label these unlabelled mentions in place. Their spans must lie in the text."""
        if mentions:
            self._engine.label(text, sorted(mentions, key=START) if len(mentions) > 1 else mentions)

    def label_many(self, notes: Sequence[tuple[str, list[Mention]]]) -> None:
        for text, mentions in notes:
            self.label(text, mentions)

    @property
    def rules(self) -> "RuleSet":
        """The `Engine` protocol asks which rules an engine builds on, and for a rule set that is itself."""
        return self

    def sections(self, text: str) -> list[Section]:
        """The note's sections, by this rule set's headings."""
        return find_sections(text if self.format == 1 else restore_line_breaks(text), self.headings)

    def line_of(self, rule: str) -> int | None:
        """The line, from 1, of the rule that a `Cue` names; None if this rule set lacks it."""
        return self._lines.get(rule)

    def with_cue(self, phrase: str, attribute: str, value: str, direction: str) -> "RuleSet":
        """A copy with one more cue, taken word for word. `direction` is forward, backward or both."""
        if value not in ATTRIBUTES.get(attribute, ()):
            raise InputError(f"'{value}' is not a value of '{attribute}'")
        if direction not in DIRECTIONS:
            raise InputError(f"'{direction}' is not a direction: use one of {', '.join(DIRECTIONS)}")
        if not phrase.strip():
            raise InputError("a cue needs at least one word")
        lines = split_lines(self.source)
        wanted = f"{value} {direction}"
        gap = 5 if self.algorithm == "negex" else None
        # Of the groups that would let the cue count anywhere, the first is the most general.
        for header, group in self.groups:
            if (
                group.role == "cue"
                and group.title == wanted
                and (gap or group.gap is None)
                and not group.is_conditional
            ):
                lines.insert(header, escape(phrase))
                break
        else:
            lines += [f"[{value}, {direction}{f', gap {gap}' if gap else ''}]", escape(phrase), ""]
        return RuleSet.parse("\n".join(lines), self.name)

    def __reduce__(self) -> tuple[Callable[[str, str], "RuleSet"], tuple[str, str]]:
        return _unpickle, (self.source, self.name)

    def __repr__(self) -> str:
        return f"<RuleSet {self.name} {self.fingerprint}>"


@lru_cache(maxsize=4)
def _unpickle(source: str, name: str) -> RuleSet:
    """A worker that is sent the same rules with every batch reads them once."""
    return RuleSet(source, name)


def _headings(lexicon: Lexicon) -> Headings:
    known: dict[bytes, Heading] = {}
    subheadings: dict[bytes, set[str]] = {}
    for entry in lexicon.entries:
        if entry.group.role in ("heading", "subheading"):
            heading = Heading(entry.group.name, entry.group.values, entry.rule)
            for key in map(heading_key, entry.phrases):
                if not key:
                    raise InputError("a heading needs a letter or a digit", line=entry.line)
                if entry.group.role == "heading":
                    known.setdefault(key, heading)
                else:
                    subheadings.setdefault(key, set()).add(heading.kind)
    return Headings(known, subheadings, loose=lexicon.format > 1)


def _term(line: str, group: Group, number: int) -> AddedTerm:
    text, _, code = (part.strip() for part in line.partition("="))
    if not any(character.isalnum() for character in text):
        raise InputError("a term needs a letter or a digit", line=number)
    return AddedTerm(text, code or None, "exact case" in group.flags)
