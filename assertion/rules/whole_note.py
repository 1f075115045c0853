"""Texts that are about no one, such as a patient's leaflet, in which every illness is only a possibility."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from assertion.records import Cue
from assertion.rules.lexicon import LexiconEntry
from assertion.rules.neighbours import search_key
from assertion.schema import ATTRIBUTE_OF

SHORTEST_NOTE = 200  # characters
FEWEST_SIGNS = 5  # repeats don't count, since a letter to a patient says "you" as often as a leaflet does
LEAD = 2  # how many times they must outnumber the signs against


class WholeNote:
    """Counts the phrases of a lexicon's [whole note] groups."""

    def __init__(self, entries: Iterable[LexiconEntry]) -> None:
        signs: dict[tuple[str, ...], dict[bytes, str]] = {}
        for entry in entries:
            if entry.group.role == "whole note":
                keys = filter(None, map(search_key, entry.phrases))
                signs.setdefault(entry.group.values, {}).update(dict.fromkeys(keys, entry.rule))
        self._against = _finder(signs.pop((), {}))
        self._signs = [(values[0], _finder(rules), list(rules.values())) for values, rules in signs.items()]

    def cues(self, folded: bytes) -> list[Cue]:
        """A cue that reaches all of this folded text for each label that it has enough signs of."""
        cues = []
        for value, finder, rules in self._signs:
            found = finder.find_matches_as_indexes(folded)
            signs = len({index for index, _, _ in found})
            if signs >= FEWEST_SIGNS and signs >= LEAD * len(self._against.find_matches_as_indexes(folded)):
                index, start, end = found[0]
                end -= folded[end - 1] == 32
                cues.append(Cue(ATTRIBUTE_OF[value], value, rules[index], start, end, 0, len(folded) - 1))
        return cues


def _finder(keys: Iterable[bytes]) -> BytesAhoCorasick:
    return BytesAhoCorasick(keys, matchkind=MatchKind.LeftmostLongest)
