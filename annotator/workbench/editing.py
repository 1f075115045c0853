"""Adding a line to a rule set, for someone who doesn't know the file's format."""

from functools import lru_cache
from typing import NamedTuple

from assertion import InputError
from assertion.rules import RuleSet
from assertion.rules.lexicon import split_lines
from assertion.rules.patterns import escape
from assertion.schema import ATTRIBUTE_OF

RULE_KINDS = {
    "cue": "A cue, which labels mentions near it",
    "stop": "A terminator, which ends a cue’s reach",
    "pseudo": "A phrase that only looks like a cue",
    "heading": "A section heading",
    "term": "A term to find",
    "unwanted": "A term not to find",
}
DIRECTIONS = {"forward": "after it", "backward": "before it", "both": "on both sides"}
# For each label that a heading can give, the lexicon group to add the heading to.
SECTIONS = {
    "historical": "heading past_history, historical",
    "other": "heading family_history, historical, other",
    "hypothetical": "heading precautions, hypothetical",
    "recent": "heading plain",
}
GROUPS = {"stop": "stop", "pseudo": "pseudo", "term": "add terms", "unwanted": "remove terms"}

parse_rules = lru_cache(2)(RuleSet.parse)  # parsing is slow, and the editor sends the same text with each request


class Added(NamedTuple):
    source: str
    line: int


def add_entry(source: str, kind: str, phrase: str, value: str = "absent", direction: str = "forward") -> Added:
    """The phrase is taken word for word. A cue takes `value` and `direction`, and a heading takes `value`."""
    changed, line = with_entry(parse_rules(source), kind, phrase, value, direction)
    return Added(changed.source, line)


def with_entry(
    rules: RuleSet, kind: str, phrase: str, value: str = "absent", direction: str = "forward"
) -> tuple[RuleSet, int]:
    """The changed rules, and the number of the new line."""
    phrase = " ".join(phrase.split())
    if kind == "heading" and value not in SECTIONS:
        raise InputError(f"Mentions under a heading can be {', '.join(SECTIONS)}, but not {value}.")
    is_term = kind in ("term", "unwanted")
    if is_term and (phrase.startswith("[") or " #" in f" {phrase}"):
        raise InputError("A term can't start with [, or have a word that starts with #.")
    line = phrase if is_term else escape(phrase)
    try:
        if kind == "cue":
            changed = rules.with_cue(phrase, ATTRIBUTE_OF[value], value, direction)
        else:
            changed = _with_line(rules, SECTIONS[value] if kind == "heading" else GROUPS[kind], line)
    except InputError as error:
        raise InputError(f"That can't be added: {error.cause}.") from None

    before, after = split_lines(rules.source), split_lines(changed.source)
    unchanged = next((index for index, old in enumerate(before) if old != after[index]), len(before))
    new = next(entry for entry in changed.entries if entry.line > unchanged)
    wanted = new.phrases[0].lower()
    for entry in rules.entries:
        rival = entry.group.role == "heading" if kind == "heading" else entry.group == new.group
        if rival and not (entry.before or entry.after) and wanted in map(str.lower, entry.phrases):
            raise InputError("that phrase is here already", line=entry.line)
    return changed, new.line


def _with_line(rules: RuleSet, group: str, line: str) -> RuleSet:
    lines = split_lines(rules.source)
    if f"[{group}]" in lines:
        lines.insert(lines.index(f"[{group}]") + 1, line)
    else:
        lines += [f"[{group}]", line, ""]
    return RuleSet.parse("\n".join(lines))
