"""Finding a lexicon's phrases in a sentence, in one pass of compiled code."""

import re
from collections.abc import Iterable
from operator import itemgetter

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation, MatchKind

from assertion.errors import InputError
from assertion.rules.contexts import Choice, Side, make_side, search_key
from assertion.rules.effects import Effect, Effects
from assertion.rules.lexicon import Entry
from assertion.rules.patterns import ANY_LETTERS, EDGE
from assertion.text.tokens import fold

Hit = tuple[int, int, Effect]

MOST_CONDITIONS = 200  # on one phrase; each may have to be tried wherever the phrase is found

_SPACES = re.compile(r"\s\s+|^\s")
_NOTHING = Effect()
_START = itemgetter(0)


class Scanner:
    """Where phrases overlap, the one that starts first wins, and then the longest."""

    def __init__(self, entries: Iterable[Entry], effects: Effects) -> None:
        self._plain: dict[bytes | str, Effect] = {}
        self._conditions: dict[bytes | str, list[tuple[Side | None, Side | None, Effect]]] = {}
        self._sides: dict[tuple[tuple[str, ...], bool], Side] = {}
        for entry in entries:
            try:
                self._add(entry, effects.of(entry))
            except InputError as error:
                raise InputError(error.cause, line=entry.line) from None
        words = [key for key in self._plain if isinstance(key, bytes)]
        signs = [key for key in self._plain if isinstance(key, str)]
        kind, layout = MatchKind.LeftmostLongest, Implementation.ContiguousNFA
        self._find_words = BytesAhoCorasick(words, kind, layout).find_matches_as_indexes
        self._find_signs = AhoCorasick(signs, kind, implementation=layout).find_matches_as_indexes
        self._keys: list[bytes | str] = [*words, *signs]
        self._first_sign = len(words)
        # Where a key ends with a space, its phrase ends one character sooner.
        self._overhang = [int(key[-1] == 32) for key in self._keys]
        self._effects = [None if key in self._conditions else self._plain[key] for key in self._keys]
        self._choices: dict[int, Choice] = {}
        self._may_cue = [
            bool(self._plain[key].rules or any(effect.rules for _, _, effect in self._conditions.get(key, ())))
            for key in self._keys
        ]

    def _add(self, entry: Entry, effect: Effect) -> None:
        before, after = self._side(entry.before, True), self._side(entry.after, False)
        for phrase in entry.phrases:
            if EDGE in phrase:
                raise InputError("{edge} belongs between < and >")
            key = search_key(phrase) or phrase
            # Folding drops punctuation, so a mark at either end, as in "-ve", is checked as a neighbour.
            left = before or (None if key is phrase else self._mark(phrase[0], True))
            right = after or (None if key is phrase else self._mark(phrase[-1], False))
            known = self._plain.setdefault(key, _NOTHING)
            if left or right:
                conditions = self._conditions.setdefault(key, [])
                conditions.append((left, right, effect))
                if len(conditions) > MOST_CONDITIONS:
                    raise InputError(f"'{phrase}' is on more than {MOST_CONDITIONS} lines with < >; join some with |")
            elif known is _NOTHING:
                self._plain[key] = effect
            elif not any(rule.bits == old.bits for rule in effect.rules for old in known.rules):
                is_pseudo = effect.claims and not effect.rules
                self._plain[key] = effect.over(known) if is_pseudo else _join(known, effect)

    def _side(self, phrases: tuple[str, ...], before: bool) -> Side | None:
        if phrases and (phrases, before) not in self._sides:
            self._sides[phrases, before] = make_side(phrases, before=before)
        return self._sides.get((phrases, before))

    def _mark(self, character: str, before: bool) -> Side | None:
        return None if character.isalnum() or character in ("." + ANY_LETTERS) else self._side((character,), before)

    def _choice(self, index: int) -> Choice:
        """Made when first needed, as most phrases are never met and the lexicon must load quickly."""
        key = self._keys[index]
        choice = self._choices[index] = Choice(self._plain[key], self._conditions[key])
        return choice

    def spans(self, sentence: str) -> list[tuple[int, int]]:
        """Where the phrases of words are, whatever they do, in a sentence that has no runs of white space."""
        return [(start, end - self._overhang[index]) for index, start, end in self._find_words(fold(sentence))]

    def scan(self, sentence: str) -> list[Hit]:
        """The phrases in order, with their effects; or nothing, if none of them is a cue."""
        tight = sentence.rstrip()
        loose = "  " in tight or not tight.isprintable()
        if loose:
            tight = " ".join(tight.split())
        folded = fold(tight)
        matches = self._find_words(folded)
        if signs := self._find_signs(tight):
            matches += [(self._first_sign + index, start, end) for index, start, end in signs]
        may_cue = self._may_cue
        for match in matches:
            if may_cue[match[0]]:
                break
        else:
            return []
        hits = []
        effects, overhang = self._effects, self._overhang
        for index, start, end in matches:
            end -= overhang[index]
            effect = effects[index]
            if effect is None:
                effect = (self._choices.get(index) or self._choice(index)).effect(tight, folded, start, end)
            if effect is not _NOTHING:
                hits.append((start, end, effect))
        if signs:
            hits.sort(key=_START)
        return _loosen(hits, sentence) if loose else hits


def _join(known: Effect, effect: Effect) -> Effect:
    """Two lines for one bare phrase both hold, unless the first is a pseudo-cue."""
    return known.plus(effect) if known.rules else known.over(effect)


def _loosen(hits: list[Hit], sentence: str) -> list[Hit]:
    """Move offsets in the single-spaced sentence to their places in the sentence as written."""
    moved = []
    runs = _SPACES.finditer(sentence)
    run = next(runs, None)
    shift = 0
    for start, end, effect in hits:
        first = None
        while run and run.start() < end + shift:
            if first is None and run.start() > start + shift:
                first = start + shift
            shift += run.end() - run.start() - (run.start() > 0)
            run = next(runs, None)
        moved.append((start + shift if first is None else first, end + shift, effect))
    return moved
