"""The patterns on a lexicon's lines.

A pattern stands for a finite list of phrases, which is written out in full when the lexicon is read. Nothing
repeats, so no pattern can make matching slow, and one that stands for too much is refused at once.
"""

import re
from collections.abc import Iterator, Mapping

from assertion.errors import InputError

MOST_PHRASES = 5_000  # for one pattern or list
LONGEST_PHRASE = 200
DEEPEST_BRACKETS = 8
ANY_LETTERS = "\x01"  # what an unescaped * becomes
EDGE = "\x02"  # the start or end of the sentence

BUILT_IN_LISTS = {"digit": list("0123456789"), "edge": [EDGE]}

_SYNTAX = re.compile(r"[\\(){}<>|*\[\]#]")
_TOKEN = re.compile(r"\\.|\{[^{}]*\}\??|\)\??|[^\\(){}|]+|.")
_REPEAT = re.compile(r"(?<!\\)(?:[.)][*+]|\}\+)|\\\w|(?<!\\)[\[\]]|^/.+/$")
_CONTEXTS = re.compile(r"(?:<((?:\\.|[^<>\\])*+)>)?((?:\\.|[^<>\\])*+)(?:<((?:\\.|[^<>\\])*+)>)?")


def escape(phrase: str) -> str:
    """The pattern that stands for just this phrase."""
    return _SYNTAX.sub(r"\\\g<0>", " ".join(phrase.split()))


def split_contexts(line: str) -> tuple[str | None, str, str | None]:
    """The three parts of `<before> phrase <after>`."""
    match = _CONTEXTS.fullmatch(line)
    if not match or not match[2].strip():
        raise InputError("write a phrase, with any <words that come before> and <words that come after> at its ends")
    return match[1], match[2], match[3]


def expand(pattern: str, lists: Mapping[str, list[str]]) -> list[str]:
    """Every phrase that the pattern stands for: "(is|was) (now)? gone" stands for four."""
    if found := _REPEAT.search(pattern):
        raise InputError(
            f"'{found[0]}' can't be used, as a pattern is not a regular expression: write words, (this|that), "
            "(optional)?, {list} or word*"
        )
    phrases, closing = _alternatives(iter(_TOKEN.findall(pattern)), lists, 0)
    if closing:
        raise InputError("a ')' has no '(' before it; write \\) for the bracket itself")
    tidy = dict.fromkeys(" ".join(phrase.split()) for phrase in phrases)
    if "" in tidy:
        raise InputError("the pattern can match nothing at all; some word in it must be required")
    return list(tidy)


def _alternatives(tokens: Iterator[str], lists: Mapping[str, list[str]], depth: int) -> tuple[list[str], str]:
    """Read up to a closing bracket or the end. Returns the phrases, and the bracket if there was one."""
    if depth > DEEPEST_BRACKETS:
        raise InputError(f"brackets are nested more than {DEEPEST_BRACKETS} deep")
    done: list[str] = []
    current = [""]
    for token in tokens:
        if token[0] == ")":
            return done + current, token
        if token == "|":
            done += current
            current = [""]
            continue
        choices = _choices(token, tokens, lists, depth)
        check_count(len(done) + len(current) * len(choices))
        current = [head + tail for head in current for tail in choices]
        if max(map(len, current)) > LONGEST_PHRASE:
            raise InputError(f"the pattern stands for a phrase of more than {LONGEST_PHRASE} characters")
    return done + current, ""


def _choices(token: str, tokens: Iterator[str], lists: Mapping[str, list[str]], depth: int) -> list[str]:
    """What one piece of a pattern may be."""
    if token == "(":
        choices, token = _alternatives(tokens, lists, depth + 1)
        if not token:
            raise InputError("a '(' is never closed; write \\( for the bracket itself")
    elif token in ("{", "}", "\\"):
        raise InputError(f"a '{token}' stands alone; write \\{token} for the sign itself")
    elif token[0] == "{":
        name = token.rstrip("?")[1:-1]
        if not (choices := lists.get(name, [])):
            raise InputError(f"no list named '{name}' with words in it comes before this line")
    else:
        return [token[1] if token[0] == "\\" else token.replace("*", ANY_LETTERS)]
    return [*choices, ""] if token.endswith("?") else choices


def check_count(phrases: int) -> None:
    if phrases > MOST_PHRASES:
        raise InputError(f"this stands for more than {MOST_PHRASES:,} phrases; give it fewer choices")
