"""The four feature sets of the 2012 paper, under its own names."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assertion.learning.sentence import TRIGGER_KINDS, Sentence, token_range
from assertion.records import Span
from assertion.text.headings import Headings
from assertion.text.sectioning import find_sections
from assertion.text.splitting import BULLET, boundaries

# Each set's features, with their meanings, in the order of `paper_features`.
FEATURE_SETS = {
    "Trig": {
        "precededByHistTerm": "a historical trigger stands directly before the mention",
        "containsHistMention": "the sentence has a historical trigger",
        "hasRelativeMention": "the sentence names a relative",
        "hasPatientMention": "the sentence names the patient",
        "containsDeath": "the sentence speaks of death",
        "mentionsCommunity": "the sentence speaks of a community or area",
        "precededByWith": "“with” stands directly before the mention",
        "containsPseudoTerms": "the sentence has a phrase that only looks historical",
    },
    "Ling": {
        "hasPastTense": "the sentence has a verb in the past tense",
        "hasPresentTense": "the sentence has a verb in the present tense",
        "containsModalVerb": "the sentence has a modal verb",
        "tenseInClause": "the tense of the mention's own clause",
        "tenseChange": "another clause has a different tense",
    },
    "Con": {
        "isInFamHist": "the mention is under a family history heading",
        "isInList": "the mention is in a list with one condition on each line",
        "numOfConditions": "the number of mentions in the sentence",
    },
    "Score": {f"{kind}Score": f"{kind} triggers for each word that is no stop word" for kind in TRIGGER_KINDS},
}
FEATURES = {name: meaning for features in FEATURE_SETS.values() for name, meaning in features.items()}

_BULLETED = re.compile(rf"[ \t]{{0,20}}{BULLET}")
_LONGEST_ITEM = 50  # characters; a longer line without a bullet is wrapped prose
_ARTICLES = ("a", "an", "the", ":")


class Setting(NamedTuple):
    """A mention's surroundings."""

    sentence: Sentence
    first: int  # its tokens are sentence.tokens[first:last]
    last: int
    neighbours: int  # the mentions in the sentence, itself included
    section: str
    in_list: bool


def settings(text: str, spans: Sequence[Span], headings: Headings) -> Iterator[tuple[int, Setting]]:
    """Each span's index and setting, in the order of the text, so that one sentence at a time is in memory."""
    cuts = boundaries(text)
    sections = find_sections(text, headings)
    section_starts = [section.start for section in sections]
    in_list = _in_lists(text, spans)
    by_sentence: dict[int, list[int]] = {}
    for index in sorted(range(len(spans)), key=spans.__getitem__):
        by_sentence.setdefault(bisect_right(cuts, spans[index][0]), []).append(index)
    for cut, indexes in by_sentence.items():
        sentence = Sentence(text, cuts[cut - 1], cuts[cut])
        for index in indexes:
            start, end = spans[index]
            opened = bisect_right(section_starts, start)
            section = sections[opened - 1].kind if opened and start < sections[opened - 1].end else ""
            first, last = token_range(sentence.ends, start, end)
            yield index, Setting(sentence, first, last, len(indexes), section, in_list[index])


def _in_lists(text: str, spans: Sequence[Span]) -> list[bool]:
    if "\n" not in text:
        return [len(spans) == 1 and bool(_BULLETED.match(text))] * len(spans)
    edges = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
    lines = [bisect_right(edges, start) - 1 for start, _ in spans]
    single = {line for line, mentions in Counter(lines).items() if mentions == 1}
    short = {line for line in single if edges[line + 1] - edges[line] <= _LONGEST_ITEM}
    listed = {line for line in short if line - 1 in short or line + 1 in short}
    listed |= {line for line in single if _BULLETED.match(text, edges[line])}
    return [line in listed for line in lines]


def paper_features(setting: Setting) -> tuple[float, ...]:
    """The value of each of FEATURES."""
    sentence, first = setting.sentence, setting.first
    counts = sentence.trigger_counts
    if first and sentence.tokens[first - 1] in _ARTICLES:
        first -= 1
    return (
        first in sentence.after_historical,
        counts["historical"] > 0,
        counts["relative"] > 0,
        counts["patient"] > 0,
        counts["death"] > 0,
        counts["community"] > 0,
        first > 0 and sentence.tokens[first - 1] == "with",
        counts["pseudo"] > 0,
        sentence.has_past,
        sentence.has_present,
        sentence.has_modal,
        sentence.tense_at(setting.first),
        sentence.changes_tense,
        setting.section == "family_history",
        setting.in_list,
        setting.neighbours,
        *sentence.trigger_scores,
    )
