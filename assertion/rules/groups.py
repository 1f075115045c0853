"""The bracketed lines of a lexicon, which say what the phrases under them do."""

import re
from dataclasses import dataclass

from assertion.errors import InputError
from assertion.records import ATTRIBUTES
from assertion.schema import ATTRIBUTE_OF

DIRECTIONS = {"forward": (True, False), "backward": (False, True), "both": (True, True)}
ITSELF = "itself"  # the direction of a cue that labels the mention that it is part of
LONGEST_GAP = 50
GRAMMAR_PARTS = ("and", "or", "but", "with", "denial", "verb", "subject", "article")

_FLAGS = {
    "cue": ("until comma", "weak", "inside", "needs stop", "paired", "own stops", "continues"),
    "stop": ("soft", "with subject"),
    "add terms": ("exact case",),
}
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_SECTIONS = re.compile(rf"(?:only|not) in(?: {_NAME.pattern})+")


@dataclass(frozen=True, slots=True)
class Group:
    role: str  # cue, pseudo, stop, heading, subheading, whole note, list, grammar, add terms or remove terms
    name: str = ""  # of a list, a kind of section, a part of the grammar, or a family of cues
    values: tuple[str, ...] = ()  # the labels that it gives, masks or stops; a stop may name families too
    direction: str = "both"
    gap: int | None = None  # the most words between cue and mention
    flags: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """How the names of its rules start."""
        if self.role == "cue":
            return f"{self.values[0]} {self.direction}"
        return f"{self.role} {self.name}".strip()

    @property
    def is_conditional(self) -> bool:
        """Whether its cues count only in some sections, or with the help of other words."""
        return any(flag in ("paired", "needs stop", "continues") or _SECTIONS.match(flag) for flag in self.flags)

    def sections(self, option: str) -> frozenset[str]:
        """The kinds of section that follow its option "only in" or "not in"."""
        return frozenset(kind for flag in self.flags if flag.startswith(option) for kind in flag.split()[2:])


def parse_group(header: str) -> Group:
    """Read the text between the brackets, such as "absent, forward, gap 5"."""
    first, *options = (" ".join(part.split()) for part in header.lower().split(","))
    role, *names = first.split() or [""]
    if first in ATTRIBUTE_OF:
        return _with_options("cue", (first,), options)
    if first in ("add terms", "remove terms"):
        return _with_options(first, (), options)
    if first == "whole note":
        if len(options) != 1 or options[0] not in (*ATTRIBUTE_OF, "against"):
            raise InputError("write [whole note, LABEL] or [whole note, against]")
        return Group(first, values=() if options == ["against"] else tuple(options))
    if role in ("stop", "pseudo"):
        values = tuple(value for name in names or ATTRIBUTES for value in ATTRIBUTES.get(name, (name,)))
        return _with_options(role, values, options)
    if role == "grammar" and (len(names) != 1 or names[0] not in GRAMMAR_PARTS):
        raise InputError(f"say which part of the grammar these words are: {', '.join(GRAMMAR_PARTS)}")
    if role in ("list", "heading", "subheading", "grammar") and len(names) == 1 and _NAME.fullmatch(names[0]):
        for option in options:
            if role != "heading" or option not in ATTRIBUTE_OF:
                raise InputError(f"'{option}' is not an option of a {role}")
        return Group(role, names[0], tuple(options))
    raise InputError(
        f"'{first}' is not a kind of group: use a label ({', '.join(ATTRIBUTE_OF)}), pseudo, stop, heading NAME, "
        "subheading NAME, whole note, list NAME, grammar PART, add terms or remove terms"
    )


def _with_options(role: str, values: tuple[str, ...], options: list[str]) -> Group:
    name, direction, gap, flags = "", "", None, set()
    for option in options:
        if (option in DIRECTIONS and role in ("cue", "stop")) or (option == ITSELF and role == "cue"):
            direction = option
        elif option in _FLAGS.get(role, ()) or (role == "cue" and _SECTIONS.fullmatch(option)):
            flags.add(option)
        elif role == "cue" and (match := re.fullmatch(r"gap ([0-9]{1,9})", option)):
            if (gap := int(match[1])) > LONGEST_GAP:
                raise InputError(f"a gap is at most {LONGEST_GAP} words; leave it out to reach the sentence's end")
        elif role == "cue" and option.startswith("family ") and _NAME.fullmatch(option[7:]):
            name = option[7:]
        else:
            raise InputError(f"'{option}' is not an option of this group")
    if role == "cue" and not direction:
        raise InputError(f"say which way these cues look: [{values[0]}, forward], backward, both or itself")
    if "paired" in flags and (not name or direction == ITSELF):
        raise InputError("a paired cue looks forward or backward, and needs a family whose stops are its other half")
    if "own stops" in flags and not name:
        raise InputError("a cue with its own stops needs a family, for [stop NAME] to name")
    return Group(role, name, values, direction or "both", gap, tuple(sorted(flags)))
