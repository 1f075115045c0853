"""Phrases whose effect depends on their neighbours, as in `<:> no <{edge}>`."""

from collections.abc import Iterable

from assertion.errors import InputError
from assertion.rules.effects import Effect
from assertion.rules.patterns import ANY_LETTERS, EDGE
from assertion.text.tokens import fold

# The folded words that may stand on one side of a phrase, by the character of theirs that is nearest to it.
# A punctuation mark needs no word, so it has the empty one. The empty character is the sentence's start or end.
Side = dict[str, tuple[bytes, ...]]
Condition = tuple[Side | None, Side | None, Effect]  # what must come before, what after, and the effect then

_JOINERS = "-/'’"
_MARKS = ",:;"


def search_key(phrase: str) -> bytes:
    """What to look for in folded text. It is empty for a phrase of signs alone."""
    key = b" ".join(fold(phrase).split())
    if ANY_LETTERS not in phrase:
        return key and key + b" "
    if not key or ANY_LETTERS in phrase[1:-1]:
        raise InputError("a * must touch the start of a phrase's first word or the end of its last")
    if phrase.startswith(ANY_LETTERS):
        key = key[:1].lower() + key[1:]
    return key if phrase.endswith(ANY_LETTERS) else key + b" "


def make_side(phrases: Iterable[str], *, before: bool) -> Side:
    side: dict[str, list[bytes]] = {}
    for phrase in phrases:
        if EDGE in phrase and phrase != EDGE:
            raise InputError("{edge} must stand alone, between | and |")
        if key := search_key(phrase):
            mark = phrase[-1] if before else phrase[0]
            if mark in _MARKS:  # as in <, she>: the mark and the space after it both fold to spaces
                side.setdefault(mark, []).append(key + b" " if before else b" " + key)
                continue
            nearest = chr(key.rstrip()[-1] if before else key[0])
            for character in {nearest.lower(), nearest.upper(), *_JOINERS}:
                side.setdefault(character, []).append(key)
        elif len(phrase) == 1:
            side.setdefault("" if phrase == EDGE else phrase, []).insert(0, b"")
        else:
            raise InputError(f"'{phrase}' can't stand between < and >: give words, or one punctuation mark")
    return {character: tuple(keys) for character, keys in side.items()}


class Choice:
    """One phrase's effects in different contexts, indexed by the adjacent character so that few are tried."""

    __slots__ = ("_bare", "_by_after", "_by_before", "_combined", "_conditions")

    def __init__(self, bare: Effect | None, conditions: list[Condition]) -> None:
        self._bare = bare
        self._conditions = conditions
        self._by_before: dict[str, list[tuple[int, tuple[bytes, ...]]]] = {}
        self._by_after: dict[str, list[tuple[int, tuple[bytes, ...], Side | None]]] = {}
        self._combined: dict[int, Effect] = {}
        for index, (before, after, _) in enumerate(conditions):
            if after:
                for character, keys in after.items():
                    self._by_after.setdefault(character, []).append((1 << index, keys, before))
            elif before:
                for character, keys in before.items():
                    self._by_before.setdefault(character, []).append((1 << index, keys))

    def effect(self, sentence: str, folded: bytes, start: int, end: int) -> Effect | None:
        """The phrase's effect at this place in a sentence that has no runs of white space."""
        # Indexing is much quicker than slicing, and a space is never first or last.
        previous = sentence[start - 1] if start else ""
        if previous == " ":
            previous = sentence[start - 2]
        following = sentence[end] if end < len(sentence) else ""
        if following == " ":
            following = sentence[end + 1]
        if previous not in self._by_before and following not in self._by_after:
            return self._bare
        # Folding turns punctuation into spaces, so a sign right after a word is also the space that ends that word.
        left = start + (folded[start] == 32 != folded[start - 1])
        right = end + (folded[end] == 32)
        fitting = 0
        for bit, keys in self._by_before.get(previous, ()):
            if folded.endswith(keys, 0, left):
                fitting |= bit
        for bit, keys, before in self._by_after.get(following, ()):
            if folded.startswith(keys, right) and (
                before is None or folded.endswith(before.get(previous, ()), 0, left)
            ):
                fitting |= bit
        return (self._combined.get(fitting) or self._combine(fitting)) if fitting else self._bare

    def _combine(self, fitting: int) -> Effect:
        """Pseudo-cues override cues, earlier lines override later ones, and all override the bare phrase."""
        effects = [effect for index, (_, _, effect) in enumerate(self._conditions) if fitting >> index & 1]
        combined = Effect()
        for effect in sorted(effects, key=lambda effect: not effect.masks):
            combined = combined.over(effect)
        self._combined[fitting] = combined = combined.over(self._bare or Effect())
        return combined
