"""A trained model's features, here called clues: the rules' labels, the 2012 paper's features and the nearby words.

Stored models hold a weight for each clue's hash, so any change to a clue's spelling needs a new model format.
"""

import tomllib
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar
from zlib import crc32

from assertion.learning.features import FEATURES, Setting, paper_features, settings
from assertion.learning.sentence import token_range
from assertion.records import Mention
from assertion.rules import RuleSet

WORD_BUCKETS = 1 << 20  # clues that hold words of the note hash to numbers below this, and general clues to the rest
BUCKETS = 2 * WORD_BUCKETS
NEAR, FAR = 4, 12  # tokens
STEM = 6  # letters, so that "relieve" and "relieved" are one clue
REMEMBERED = 10_000  # keys in each memo

_LISTS = tomllib.loads((Path(__file__).parent / "themes.toml").read_text(encoding="utf-8"))
THEMES = {word: theme for theme, words in reversed(_LISTS.items()) for word in words.split()}

T = TypeVar("T")
Verdict = tuple[str | None, ...]


def _hash(clue: str) -> int:
    return crc32(clue.encode(errors="replace")) % WORD_BUCKETS


def _general(clue: str) -> int:
    return WORD_BUCKETS + _hash(clue)


def _size(number: float) -> int:
    """A count on a log scale: 0, 1, 2 to 3, 4 to 7, and so on."""
    return min(int(number).bit_length(), 6)


def word_clues(role: str, word: str) -> list[int]:
    found = [_hash(f"{role} {word[:STEM]}")]
    return [*found, _general(f"{role} {THEMES[word]}")] if word in THEMES else found


def _pair_clues(side: str, words: tuple[str, str]) -> list[int]:
    nearest, next_one = words
    return [_hash(f"{side} {nearest[:STEM]}"), _hash(f"{side} {nearest[:STEM]} {next_one[:STEM]}")]


def _verdict_clues(key: tuple[Verdict, Verdict | None, bool, str]) -> list[int]:
    verdict, previous, adjoins, section = key
    found = ["any", *map(str, verdict), f"section {section}"]
    if previous:
        found.append(f"{'next to' if adjoins else 'later than'} {' '.join(map(str, previous))}")
    return list(map(_general, found))


def _rule_clues(key: tuple[str, str, bool, int]) -> list[int]:
    rule, value, precedes, distance = key
    return list(
        map(_general, [f"rule {rule}", f"{value} {'before' if precedes else 'after'}", f"{value} at {distance}"])
    )


def _shape_clues(key: tuple[int, int, int, bool, str | None]) -> list[int]:
    length, place, rest, has_verb, theme = key
    form = "clause" if has_verb else "name" if rest < 2 else "fragment"
    found = [f"rest {rest} {form}", f"place {place} {form}", f"length {length}", f"length {min(length, 3)} {form}"]
    return list(map(_general, [*found, f"theme {theme} {form}"] if theme else found))


def _paper_clues(values: tuple[float, ...]) -> list[int]:
    pairs = zip(FEATURES, values, strict=True)
    return [_general(f"{name} {_size(value * 8) if value > 0 else -1}") for name, value in pairs if value]


class _Memo(dict[Any, T]):
    def __init__(self, convert: Callable[[list[int]], T], clues: Callable[[Any], list[int]]) -> None:
        self._convert, self._clues = convert, clues

    def __missing__(self, key: Any) -> T:
        if len(self) >= REMEMBERED:
            self.clear()
        self[key] = value = self._convert(self._clues(key))
        return value


class Evidence(Generic[T]):
    """Reads each mention's clues in small groups, and gives what `convert` makes of each group.

    Training converts them to tuples, and labelling to their summed weights. Groups recur, so the results are cached.
    """

    def __init__(self, rules: RuleSet, convert: Callable[[list[int]], T], hidden: Container[str] = ()) -> None:
        """The `hidden` words give no clues."""

        def memo(clues: Callable[[Any], list[int]]) -> Callable[[Any], T]:
            return _Memo(convert, clues).__getitem__

        def of_word(role: str, word: str) -> list[int]:
            return [] if word in hidden else word_clues(role, word)

        def of_pair(side: str, words: tuple[str, str]) -> list[int]:
            return [] if words[0] in hidden else _pair_clues(side, words)[: 1 if words[1] in hidden else 2]

        self._headings = rules.headings
        self._left, self._right, self._near_left, self._near_right, self._inside = (
            memo(partial(of_word, role)) for role in ("left", "right", "near left", "near right", "inside")
        )
        self._before, self._after = (memo(partial(of_pair, side)) for side in ("before", "after"))
        self._verdict, self._rule = memo(_verdict_clues), memo(_rule_clues)
        self._shape, self._paper = memo(_shape_clues), memo(_paper_clues)
        self._cue_word = memo(lambda key: of_word(f"{key[0]} {key[1]}", key[2]))

    def read(self, text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, list[T]]]:
        """Each mention's index and evidence. The mentions hold the rules' verdicts."""
        sentence, previous, previous_end = None, None, 0
        for index, setting in settings(text, [(mention.start, mention.end) for mention in mentions], self._headings):
            mention = mentions[index]
            if setting.sentence is not sentence:
                previous = None
            sentence, first, last, _, section, _ = setting
            tokens = sentence.tokens
            left = ["^", "^", *tokens[first - FAR if first > FAR else 0 : first]]
            right = [*tokens[last : last + FAR], "$", "$"]
            own = tokens[first:last] if last - first < FAR else tokens[first : first + FAR]
            verdict = mention.status, mention.temporality, mention.experiencer
            has_verb = sentence.has_past or sentence.has_present
            theme = next(filter(None, map(THEMES.get, own)), None)
            found = [
                *map(self._left, set(left)),
                *map(self._right, set(right)),
                *map(self._near_left, set(left[-NEAR:])),
                *map(self._near_right, set(right[:NEAR])),
                *map(self._inside, own),
                self._before((left[-1], left[-2])),
                self._after((right[0], right[1])),
                self._verdict((verdict, previous, first - previous_end < 3, section)),
                self._shape((min(len(own), 5), _size(first), _size(len(tokens) - last + first), has_verb, theme)),
                self._paper(paper_features(setting)),
            ]
            if mention.cues:
                found += self._cues(mention, setting)
            previous, previous_end = verdict, last
            yield index, found

    def _cues(self, mention: Mention, setting: Setting) -> Iterator[T]:
        """Clues about each cue: its rule, its distance, and the words between it and the mention."""
        tokens = setting.sentence.tokens
        for _, value, rule, start, end, _, _ in mention.cues:
            first, last = token_range(setting.sentence.ends, start, end)
            precedes = start < mention.start
            low, high = (last, setting.first) if precedes else (setting.last, first)
            yield self._rule((rule, value, precedes, _size(max(high - low, 0))))
            for word in tokens[first : min(last, first + NEAR)]:
                yield self._cue_word((value, "by", word))
            for word in set(tokens[low : min(high, low + FAR)]):
                yield self._cue_word((value, "across", word))
