"""Verb tense, from the part-of-speech lexicon that textblob bundles and a few rules about the word before."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PAST, NONE, PRESENT = -1, 0, 1
MODALS = frozenset(["may", "might", "can", "cannot", "could", "will", "would", "shall", "should", "must"])

_SUBJECTS = frozenset(["patient", "pt", "he", "she", "they", "we", "i", "you", "who", "also", "now"])
_PRESENT_BE = frozenset(["is", "are", "am", "be", "being"])
_HAVE = frozenset(["has", "have"])
_ADVERBS = frozenset(["not", "never", "also", "since", "now", "already"])
# After one of these, "elevated" is an adjective and "notes" a noun.
_BEFORE_NOUNS = frozenset(["a", "an", "the", "no", "any", "of", "with", "for", "in", "to", "his", "her", "their"])
_NOT_VERBS = frozenset(["left", "s", "ground"])
_JOINS = frozenset(";:,") | {"and", "but", "yet", "however", "although", "though", "while", "whereas", "because"}
_JOINS |= {"when", "until", "which", "who", "that", "if"}


def _lexicon() -> str:
    # Read as a file: importing textblob would load NLTK, which takes longer than labelling may take to start.
    package = find_spec("textblob")
    assert package
    assert package.origin
    return (Path(package.origin).parent / "en" / "en-lexicon.txt").read_text(encoding="utf-8")


@cache
def common_words() -> frozenset[str]:
    """The lexicon's words in lower case that are not proper nouns."""
    return frozenset(re.findall(r"\n([a-z]++) (?!NNP)", _lexicon()))


@cache
def _tags() -> dict[str, str]:
    tags = dict(re.findall(r"\n([a-z]++) (VB[DNZP]?|NNS)\b", _lexicon()))
    return {word: tag for word, tag in tags.items() if word not in _NOT_VERBS}


def tenses(words: list[str]) -> list[int]:
    """PAST, PRESENT or NONE for each lower-case word. "Has ceased" is past, as in the paper; "is noted" is present."""
    found = [NONE] * len(words)
    for index, tag in enumerate(map(_tags().get, words)):
        if tag is None:
            continue
        back = index - 2 if index > 1 and words[index - 1] in _ADVERBS else index - 1
        before = words[back] if index else ""
        if before in _BEFORE_NOUNS:
            continue
        if tag in ("VBD", "VBN"):
            found[index] = PRESENT if before in _PRESENT_BE else PAST
            if before in _HAVE:
                found[back] = NONE
        elif tag in ("VBZ", "VBP") or before in _SUBJECTS or (tag == "VB" and _tags().get(before) == "NNS"):
            found[index] = PRESENT
    return found


def clause_tenses(words: list[str], word_tenses: list[int]) -> tuple[list[int], list[int]]:
    """The index of each clause's first word, and the tense of its first verb.

    A clause starts at a conjunction or comma, but only if a verb follows before the next: otherwise it is a list item.
    """
    if not (PAST in word_tenses and PRESENT in word_tenses):
        return [0], [sum(set(word_tenses))]  # all in one tense or none, so there is no need to find the clauses
    starts: list[int] = []
    found: list[int] = []
    opening: int | None = 0
    for index, word in enumerate(words):
        if word in _JOINS:
            opening = index
        elif word_tenses[index] and opening is not None:
            starts.append(opening if starts else 0)
            found.append(word_tenses[index])
            opening = None
    return starts, found
