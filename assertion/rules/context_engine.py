"""The engine of `context` and `pertinent`: a cue governs its sentence until a phrase stops it."""

import re
from bisect import bisect_right

from assertion.records import Cue, Mention
from assertion.rules.groups import ATTRIBUTE_OF
from assertion.rules.lexicon import Lexicon, LexiconEntry
from assertion.rules.phrases import Phrases
from assertion.rules.reader import SentenceReader
from assertion.rules.verdicts import by_sentence, decide, fill
from assertion.text.headings import SectionFinder, heading_key
from assertion.text.splitting import BULLET, boundaries

# A colon that ends its line, and the bulleted items or else the short lines under it.
_LIST = re.compile(rf":[^\S\n]*+(?=\n)((?:\s*+{BULLET}[^\n]*+)++|(?:\n[^\S\n]*+[^\s:][^\n:.]{{0,60}}+(?![^\n]))++)")
_LONGEST_LEAD = 1000


class ContextEngine:
    def __init__(self, lexicon: Lexicon, headings: dict[bytes, LexiconEntry]) -> None:
        entries = [entry for entry in lexicon.entries if entry.group.role in ("cue", "pseudo", "stop")]
        # ConText as published knows nothing of brackets or of lists that run over several lines.
        self._reads_layout = lexicon.algorithm == "pertinent"
        phrases = Phrases(entries, (group for _, group in lexicon.groups))
        self._scopes = SentenceReader(phrases, asides=self._reads_layout).scopes
        self._headings = {key: entry for key, entry in headings.items() if entry.group.values}
        self._sections = SectionFinder({key: entry.group.name for key, entry in headings.items()}, self._headings)

    def label(self, text: str, mentions: list[Mention]) -> None:
        """Label the mentions, which are in order of their starts."""
        for mention in mentions:
            mention.status, mention.temporality, mention.experiencer = "present", "recent", "patient"
        cuts = boundaries(text)
        for start, end, group in by_sentence(cuts, mentions):
            if found := self._scopes(text[start:end]):
                decide(found, start, group)
        # A cue in the mention's own sentence comes first, then the line that leads its list, then its heading.
        if "\n" in text and self._reads_layout:
            self._label_lists(text, cuts, mentions)
        if self._headings and (":" in text or "\n" in text or "- " in text):
            self._label_sections(text, mentions)

    def _label_lists(self, text: str, cuts: list[int], mentions: list[Mention]) -> None:
        """Apply the cues that are still open at the colon before a list, as in "Come back if you have:"."""
        for match in _LIST.finditer(text):
            colon = match.start()
            offset = max(cuts[bisect_right(cuts, colon) - 1], colon - _LONGEST_LEAD)
            for rule, start, end, limit in self._scopes(text[offset : colon + 1]):
                if rule.direction == "forward" and offset + limit > colon:
                    cue = Cue(rule.attribute, rule.value, rule.name, offset + start, offset + end, *match.span(1))
                    fill(cue, mentions)

    def _label_sections(self, text: str, mentions: list[Mention]) -> None:
        for _, heading, start, end in self._sections.find(text):
            entry = self._headings[heading_key(heading)]
            for value in entry.group.values:
                fill(Cue(ATTRIBUTE_OF[value], value, entry.rule, start, start + len(heading), start, end), mentions)
