"""The engine of `context` and `pertinent`: a cue governs its sentence until a phrase stops it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from assertion.records import Cue, Mention
from assertion.rules.effects import Effects
from assertion.rules.groups import ATTRIBUTE_OF
from assertion.rules.lexicon import Entry, Lexicon
from assertion.rules.scanner import Scanner
from assertion.rules.scope import scopes, scopes_with_asides
from assertion.rules.verdicts import Verdicts, apply, by_sentence, weigh
from assertion.text.headings import find_sections, heading_key
from assertion.text.splitting import BULLET, boundaries

# A colon that ends its line, and the bulleted items or else the short lines under it.
_LIST = re.compile(rf":[^\S\n]*+(?=\n)((?:\s*+{BULLET}[^\n]*+)++|(?:\n[^\S\n]*+[^\s:][^\n:.]{{0,60}}+(?![^\n]))++)")


class ContextEngine:
    def __init__(self, lexicon: Lexicon, headings: dict[bytes, Entry]) -> None:
        phrases = [entry for entry in lexicon.entries if entry.group.role in ("cue", "pseudo", "stop")]
        self._scanner = Scanner(phrases, Effects(group for _, group in lexicon.groups))
        self._headings = headings
        self._kinds = {key: entry.group.name for key, entry in headings.items()}
        # ConText as published knows nothing of brackets or of lists that run over several lines.
        self._reads_layout = lexicon.algorithm == "pertinent"

    def label(self, text: str, mentions: list[Mention]) -> None:
        """Label the mentions, which are in order of their starts."""
        starts, ends = [], []
        for mention in mentions:
            mention.status, mention.temporality, mention.experiencer = "present", "recent", "patient"
            starts.append(mention.start)
            ends.append(mention.end)
        verdicts: Verdicts = {}
        cuts = boundaries(text)
        scan, reads_layout = self._scanner.scan, self._reads_layout
        for start, end, first, last in by_sentence(cuts, starts):
            sentence = text[start:end]
            if hits := scan(sentence):
                found = scopes_with_asides(sentence, hits) if reads_layout else scopes(sentence, hits, 0, end - start)
                weigh(verdicts, found, start, starts, ends, first, last)
        # A cue in the mention's own sentence comes first, then the line that leads its list, then its heading.
        if reads_layout and "\n" in text:
            _fill(verdicts, self._list_cues(text, cuts), starts)
        if self._kinds:
            _fill(verdicts, self._section_cues(text), starts)
        apply(verdicts, mentions)

    def _list_cues(self, text: str, cuts: list[int]) -> Iterator[Cue]:
        """Cues that are still open at the colon before a list, as in "Come back if you have:"."""
        for match in _LIST.finditer(text):
            offset = cuts[bisect_right(cuts, match.start()) - 1]
            offset = max(offset, match.start() - 1000)
            lead = text[offset : match.start() + 1]
            for rule, start, end, limit in scopes_with_asides(lead, self._scanner.scan(lead)):
                if rule.direction == "forward" and limit == len(lead):
                    yield Cue(rule.attribute, rule.value, rule.name, offset + start, offset + end, *match.span(1))

    def _section_cues(self, text: str) -> Iterator[Cue]:
        for _, heading, start, end in find_sections(text, self._kinds):
            if entry := self._headings.get(heading_key(heading)):
                for value in entry.group.values:
                    yield Cue(ATTRIBUTE_OF[value], value, entry.rule, start, start + len(heading), start, end)


def _fill(verdicts: Verdicts, cues: Iterator[Cue], starts: list[int]) -> None:
    """Let each cue decide for the mentions in its scope that nothing has decided yet."""
    for cue in cues:
        for index in range(bisect_left(starts, cue.scope_start), bisect_left(starts, cue.scope_end)):
            verdicts.setdefault((index, cue.attribute), (0, cue))
