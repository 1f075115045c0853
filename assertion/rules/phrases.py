"""A lexicon's entries, gathered by the phrase that they are about."""

from collections.abc import Iterable

from assertion.errors import InputError
from assertion.rules.contexts import Condition, Side, make_side, search_key
from assertion.rules.effects import Effect, Effects
from assertion.rules.lexicon import Entry
from assertion.rules.patterns import ANY_LETTERS, EDGE

MOST_CONDITIONS = 200  # on one phrase; each may have to be tried wherever the phrase is found

# Words are sought as folded bytes, and a phrase of signs alone as it is written.
Key = bytes | str


class Phrases:
    def __init__(self, entries: Iterable[Entry], effects: Effects) -> None:
        self.bare: dict[Key, Effect] = {}  # what a phrase does anywhere
        self.conditions: dict[Key, list[Condition]] = {}  # what it does beside certain neighbours
        self.cues: set[Key] = set()  # the phrases that can change a label
        self._sides: dict[tuple[tuple[str, ...], bool], Side] = {}
        for entry in entries:
            try:
                self._add(entry, effects.of(entry))
            except InputError as error:
                raise InputError(error.cause, line=entry.line) from None
        self.keys = self.bare.keys() | self.conditions.keys()

    def _add(self, entry: Entry, effect: Effect) -> None:
        before, after = self._side(entry.before, True), self._side(entry.after, False)
        # A cue for "present" only overrules other cues in its sentence.
        is_cue = any(rule.value != "present" for rule in effect.rules)
        for phrase in entry.phrases:
            if EDGE in phrase:
                raise InputError("{edge} belongs between < and >")
            key = search_key(phrase) or phrase
            left, right = before, after
            if key is not phrase and not (phrase[0].isalnum() and phrase[-1].isalnum()):
                # Folding drops punctuation, so a mark at either end, as in "-ve", is checked as a neighbour.
                left, right = left or self._mark(phrase[0], True), right or self._mark(phrase[-1], False)
            if is_cue:
                self.cues.add(key)
            if left or right:
                conditions = self.conditions.setdefault(key, [])
                conditions.append((left, right, effect))
                if len(conditions) > MOST_CONDITIONS:
                    raise InputError(f"'{phrase}' is on more than {MOST_CONDITIONS} lines with < >; join some with |")
            else:
                self.bare[key] = _join(self.bare[key], effect) if key in self.bare else effect

    def _side(self, phrases: tuple[str, ...], before: bool) -> Side | None:
        if phrases and (phrases, before) not in self._sides:
            self._sides[phrases, before] = make_side(phrases, before=before)
        return self._sides.get((phrases, before))

    def _mark(self, character: str, before: bool) -> Side | None:
        return None if character.isalnum() or character in ("." + ANY_LETTERS) else self._side((character,), before)


def _join(known: Effect, effect: Effect) -> Effect:
    """Two lines for one bare phrase. Both hold, unless one is a pseudo-cue or they give one attribute two labels."""
    if effect.masks:
        return effect.over(known)
    taken = {(rule.attribute, rule.direction) for rule in known.rules}
    if effect.rules and all((rule.attribute, rule.direction) in taken for rule in effect.rules):
        return known
    return Effect(masks=known.masks).over(effect).plus(known)
