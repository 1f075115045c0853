"""A lexicon's entries, gathered by the phrase that they are about."""

from collections.abc import Iterable, Iterator
from functools import cache

from assertion.errors import InputError
from assertion.rules.effects import Effect, Effects
from assertion.rules.groups import Group
from assertion.rules.lexicon import LexiconEntry
from assertion.rules.neighbours import Choice, Condition, Side, make_side, search_key
from assertion.rules.patterns import ANY_LETTERS, EDGE
from assertion.text.tokens import fold

MOST_CONDITIONS = 200  # on one phrase; each may have to be tried wherever the phrase is found

# Words are sought as folded bytes, and a phrase of signs alone as it is written.
Key = bytes | str


class Phrases:
    def __init__(self, entries: Iterable[LexiconEntry], groups: Iterable[Group]) -> None:
        effects = Effects(groups)
        self._bare: dict[Key, Effect] = {}  # what a phrase does anywhere
        self._conditions: dict[Key, list[Condition]] = {}  # what it does beside certain neighbours
        self.cue_bits: set[int] = set()
        self._cues: set[Key] = set()
        self._pseudo_cues: set[Key] = set()
        self._stops: list[tuple[int, list[Key]]] = []  # each line's bits and phrases
        self._sides: dict[tuple[tuple[str, ...], bool], Side] = {}
        self._join = cache(_join)  # two lines may share thousands of phrases
        for entry in entries:
            try:
                self._add(entry, effects.of(entry))
            except InputError as error:
                raise InputError(error.cause, line=entry.line) from None
        self.effects: dict[Key, Effect | Choice] = dict(self._bare)
        # Most phrases of one line depend on just the same neighbours, and can share the index of them.
        shared: dict[tuple[int, ...], Choice] = {}
        for key, conditions in self._conditions.items():
            bare = self._bare.get(key)
            identity = (id(bare), *(id(part) for condition in conditions for part in condition))
            self.effects[key] = shared[identity] = shared.get(identity) or Choice(bare, conditions)

    def cue_keys(self) -> set[Key]:
        """The phrases to look for first: the cues, and the pseudo-cues that could cancel one."""
        cue_words = {
            word for key in self._cues if isinstance(key, bytes) and key.count(b" ") < 2 for word in key.split()
        }
        return self._cues | {
            key
            for key in self._pseudo_cues
            if (key in self._bare and self._bare[key].masks) or not cue_words.isdisjoint(key.split())
        }

    def stop_keys(self, bits: int) -> set[Key]:
        """The phrases that may stop a cue with these bits."""
        return {key for stops, keys in self._stops if stops & bits for key in keys}

    def _add(self, entry: LexiconEntry, effect: Effect) -> None:
        before, after = self._side(entry.before, True), self._side(entry.after, False)
        keys: list[Key] = []
        for phrase, key in _spellings(entry.phrases):
            left, right = before, after
            if key is not phrase and not (phrase[0].isalnum() and phrase[-1].isalnum()):
                # Folding drops punctuation, so a mark at either end, as in "-ve", is checked as a neighbour.
                left, right = left or self._mark(phrase[0], True), right or self._mark(phrase[-1], False)
            keys.append(key)
            if left or right:
                conditions = self._conditions.setdefault(key, [])
                conditions.append((left, right, effect))
                if len(conditions) > MOST_CONDITIONS:
                    raise InputError(f"'{phrase}' is on more than {MOST_CONDITIONS} lines with < >; join some with |")
            else:
                self._bare[key] = self._join(self._bare[key], effect) if key in self._bare else effect
        if effect.rules:
            self._cues.update(keys)
            self.cue_bits.update(rule.bits for rule in effect.rules)
        elif effect.masks:
            self._pseudo_cues.update(keys)
        else:
            self._stops.append((effect.stops | effect.soft_stops, keys))

    def _side(self, phrases: tuple[str, ...], before: bool) -> Side | None:
        if phrases and (phrases, before) not in self._sides:
            self._sides[phrases, before] = make_side(phrases, before=before)
        return self._sides.get((phrases, before))

    def _mark(self, character: str, before: bool) -> Side | None:
        return None if character.isalnum() or character in ("." + ANY_LETTERS) else self._side((character,), before)


def _spellings(phrases: list[str]) -> Iterator[tuple[str, Key]]:
    """Each phrase with its key. One such as "no, never" has two, as text may have its punctuation or not."""
    for phrase in phrases:
        if EDGE in phrase:
            raise InputError("{edge} belongs between < and >")
        key = search_key(phrase)
        yield phrase, key or phrase
        if len(key) <= len(phrase) and ANY_LETTERS not in phrase and b"  " in (written := fold(phrase).strip()):
            yield phrase, written + b" "


def _join(known: Effect, effect: Effect) -> Effect:
    """Two lines for one bare phrase. Both hold, unless one is a pseudo-cue or they give one attribute two labels."""
    if effect.masks:
        return effect.over(known)
    taken = {(rule.attribute, rule.direction) for rule in known.rules}
    if effect.rules and all((rule.attribute, rule.direction) in taken for rule in effect.rules):
        return known
    return Effect(masks=known.masks).over(effect).plus(known)
