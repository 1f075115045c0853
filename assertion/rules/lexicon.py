"""Reading a lexicon file. docs/reference/engine.md describes the format."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from assertion.errors import InputError
from assertion.rules import patterns
from assertion.rules.groups import Group, parse_group
from assertion.schema import ATTRIBUTE_OF
from assertion.text.sectioning import UNKNOWN

ALGORITHMS = ("baseline", "negex", "context", "pertinent")
DEFAULT_ALGORITHM = "pertinent"
FORMATS = ("1", "2")  # docs/reference/engine.md says how they differ

LARGEST_SOURCE = 2_000_000  # characters
LONGEST_LINE = 1_000
MOST_GROUPS = 1_000
MOST_FAMILIES = 30  # each needs its own index of stops
MOST_GRAMMAR_WORDS = 200
MOST_PHRASES = 150_000  # in the whole lexicon

_COMMENT = re.compile(r"(?:^|\s)#.*")
_CONTEXT = re.compile(r"(?<!\\)[<>]")
_LINE_BREAK = re.compile(r"\r\n?|\n")


class LexiconEntry(NamedTuple):
    """One line of a lexicon, with its patterns written out."""

    rule: str
    line: int
    group: Group
    phrases: list[str]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass
class Lexicon:
    algorithm: str = ""
    format: int = 0
    entries: list[LexiconEntry] = field(default_factory=list)
    groups: list[tuple[int, Group]] = field(default_factory=list)  # each with its line


def split_lines(source: str) -> list[str]:
    """The lines as an editor numbers them."""
    return _LINE_BREAK.split(source)


def read_lexicon(source: str) -> Lexicon:
    """Raises InputError, with the line, at the first fault."""
    if len(source) > LARGEST_SOURCE:
        raise InputError(f"a rule set holds at most {LARGEST_SOURCE:,} characters")
    text = unicodedata.normalize("NFC", source.removeprefix("\ufeff"))
    reader = _Reader()
    for number, line in enumerate(split_lines(text), 1):
        try:
            if len(line) > LONGEST_LINE:
                raise InputError(f"a line holds at most {LONGEST_LINE:,} characters")
            if line := (_COMMENT.sub("", line) if "#" in line else line).strip():
                reader.read(line, number)
        except InputError as error:
            raise InputError(error.cause, line=number) from None
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self.lexicon = Lexicon()
        self.settings: dict[str, str] = {}
        self.lists = {name: list(words) for name, words in patterns.BUILT_IN_LISTS.items()}
        self.phrases = 0

    def read(self, line: str, number: int) -> None:
        if line.startswith("["):
            if len(self.lexicon.groups) == MOST_GROUPS:
                raise InputError(f"a rule set holds at most {MOST_GROUPS} groups")
            if not line.endswith("]"):
                raise InputError("a group's line must end with ']'")
            self.lexicon.groups.append((number, parse_group(line[1:-1])))
        elif not self.lexicon.groups:
            self._setting(line)
        elif (group := self.lexicon.groups[-1][1]).role == "list":
            if self.settings.get("format") != "1" and _CONTEXT.search(line):  # format 1 took < and > as plain signs
                raise InputError(
                    "a list's phrases can't depend on the words around them; write \\< for the sign itself"
                )
            words = self.lists.setdefault(group.name, [])
            words += self._expand(line)
            patterns.check_count(len(words))
        else:
            self.lexicon.entries.append(self._entry(line, number, group))

    def _setting(self, line: str) -> None:
        name, _, value = (part.strip() for part in line.lower().partition(":"))
        if name not in ("format", "algorithm"):
            raise InputError("expected 'format: 2', 'algorithm: NAME' or a group such as [absent, forward]")
        if name == "format" and value not in FORMATS:
            raise InputError(f"this release reads rule sets of format {' or '.join(FORMATS)}, not '{value}'")
        if name == "algorithm" and value not in ALGORITHMS:
            raise InputError(f"'{value}' is not an algorithm: use one of {', '.join(ALGORITHMS)}")
        self.settings[name] = value

    def _entry(self, line: str, number: int, group: Group) -> LexiconEntry:
        rule = f"{group.title}: {' '.join(line.split())}"
        if group.role.endswith("terms"):
            return LexiconEntry(rule, number, group, [line])
        before, phrase, after = patterns.split_contexts(line)
        if group.role in ("heading", "subheading", "whole note", "grammar") and (before or after):
            raise InputError(f"a {group.role} line can't depend on the words around it")
        if group.role == "whole note" and "*" in line:
            raise InputError("a whole note line takes whole words, with no *")
        contexts = (() if side is None else tuple(self._expand(side)) for side in (before, after))
        return LexiconEntry(rule, number, group, self._expand(phrase), *contexts)

    def _expand(self, pattern: str) -> list[str]:
        phrases = patterns.expand(pattern, self.lists)
        self.phrases += len(phrases)
        if self.phrases > MOST_PHRASES:
            raise InputError(f"by this line the rule set stands for more than {MOST_PHRASES:,} phrases")
        return phrases

    def finish(self) -> Lexicon:
        for name, example in (("format", FORMATS[-1]), ("algorithm", DEFAULT_ALGORITHM)):
            if name not in self.settings:
                raise InputError(f"the rule set must begin with a line such as '{name}: {example}'", line=1)
        known = {*ATTRIBUTE_OF, *(group.name for _, group in self.lexicon.groups if group.role == "cue")}
        sections = {UNKNOWN, *(group.name for _, group in self.lexicon.groups if group.role == "heading")}
        families = set()
        for number, group in self.lexicon.groups:
            if group.role == "cue" and group.name:
                families.add((group.name, group.values))
            if len(families) > MOST_FAMILIES:
                raise InputError(f"a rule set holds at most {MOST_FAMILIES} families of cues", line=number)
            if unknown := [value for value in group.values if value not in known]:
                raise InputError(f"'{unknown[0]}' is not an attribute, a label or a family of cues", line=number)
            named = {group.name} if group.role == "subheading" else group.sections("only in") | group.sections("not in")
            if unknown := sorted(named - sections):
                raise InputError(f"no [heading {unknown[0]}] group says what that kind of section is", line=number)
        self.lexicon.algorithm, self.lexicon.format = self.settings["algorithm"], int(self.settings["format"])
        self._check_grammar()
        return self.lexicon

    def _check_grammar(self) -> None:
        words = 0
        for entry in self.lexicon.entries:
            if entry.group.role == "grammar":
                if self.lexicon.format == 1:
                    raise InputError("a [grammar] group needs 'format: 2' at the top", line=entry.line)
                if (words := words + len(entry.phrases)) > MOST_GRAMMAR_WORDS:
                    raise InputError(f"the grammar holds at most {MOST_GRAMMAR_WORDS} words", line=entry.line)
