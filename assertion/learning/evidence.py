"""What our own model knows of a mention: the rules' verdict, the paper's features and the words nearby, all hashed.

Stored models hold weights for these hashes, so any change to a clue's spelling needs a new model format.
"""

from collections.abc import Iterator, Sequence
from zlib import crc32

from assertion.learning.features import FEATURES, Setting, paper_features, settings
from assertion.learning.sentence import token_range
from assertion.records import Mention
from assertion.rules import RuleSet

BUCKETS = 1 << 20
NEAR, FAR = 4, 12  # tokens
STEM = 6  # letters, so that "relieve" and "relieved" are one clue


def _size(number: float) -> int:
    """A count on a scale that doubles."""
    return min(int(number).bit_length(), 6)


def _verdict(mention: Mention) -> str:
    return f"{mention.status} {mention.temporality} {mention.experiencer}"


def _word_clues(setting: Setting) -> list[str]:
    tokens, first, last = setting.sentence.tokens, setting.first, setting.last
    left = [token[:STEM] for token in reversed(tokens[max(first - FAR, 0) : first])] + ["^", "^"]
    right = [token[:STEM] for token in tokens[last : last + FAR]] + ["$", "$"]
    own = [token[:STEM] for token in tokens[first : min(last, first + FAR)]]
    return [
        f"l1 {left[0]}",
        f"l2 {left[1]} {left[0]}",
        f"r1 {right[0]}",
        f"r2 {right[0]} {right[1]}",
        f"around {left[0]} {right[0]}",
        *["near l " + word for word in left[:NEAR]],
        *["near r " + word for word in right[:NEAR]],
        *["l " + word for word in left],
        *["r " + word for word in right],
        *["in " + word for word in own],
    ]


def _cue_clues(mention: Mention, setting: Setting) -> list[str]:
    """Which rule spoke, and from how far: a site's notes show which of them can be trusted."""
    clues = []
    tokens = setting.sentence.tokens
    for cue in mention.cues:
        first, last = token_range(setting.sentence.ends, cue.start, cue.end)
        side, low, high = (
            ("before", last, setting.first) if cue.start < mention.start else ("after", setting.last, first)
        )
        clues += [f"rule {cue.rule}", f"{cue.value} {side}", f"{cue.value} at {_size(max(high - low, 0))}"]
        clues += [f"{cue.value} by {word[:STEM]}" for word in tokens[first : min(last, first + NEAR)]]
        clues += [f"{cue.value} past {word[:STEM]}" for word in tokens[low : min(high, low + FAR)]]
    return clues


def _layout_clues(setting: Setting) -> list[str]:
    sentence = setting.sentence
    others = _size(len(sentence.tokens) - setting.last + setting.first)
    has_verb = sentence.has_past or sentence.has_present
    return [
        f"section {setting.section}",
        f"others {others} {has_verb}",
        f"place {_size(setting.first)} {has_verb}",
        *[
            f"{name} {_size(value * 8)} {value > 0}"
            for name, value in zip(FEATURES, paper_features(setting), strict=True)
            if value
        ],
    ]


def clues(text: str, mentions: Sequence[Mention], rules: RuleSet) -> Iterator[tuple[int, list[str]]]:
    """Each mention's index and clues. The mentions hold the rules' verdicts."""
    previous: tuple[Setting, Mention] | None = None
    for index, setting in settings(text, [mention.span for mention in mentions], rules.headings):
        mention = mentions[index]
        found = ["any", f"status {mention.status}", f"time {mention.temporality}", f"who {mention.experiencer}"]
        if previous and previous[0].sentence is setting.sentence:
            found.append(f"after {_verdict(previous[1])} {setting.first - previous[0].last < 3}")
        yield index, found + _word_clues(setting) + _cue_clues(mention, setting) + _layout_clues(setting)
        previous = setting, mention


def hashed(found: list[str]) -> set[int]:
    return {crc32(clue) % BUCKETS for clue in "\n".join(found).encode(errors="replace").split(b"\n")}
