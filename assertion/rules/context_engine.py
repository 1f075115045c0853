"""The engine of `context` and `pertinent`: a cue governs its sentence until a phrase stops it."""

import re
from bisect import bisect_right

from assertion.records import Cue, Mention
from assertion.rules.grammar import Grammar
from assertion.rules.lexicon import Lexicon
from assertion.rules.phrases import Phrases
from assertion.rules.reader import SentenceReader
from assertion.rules.surroundings import Surroundings
from assertion.rules.verdicts import by_sentence, decide, fill
from assertion.rules.whole_note import SHORTEST_NOTE, WholeNote
from assertion.schema import ATTRIBUTE_OF
from assertion.text.headings import Headings
from assertion.text.line_breaks import restore_line_breaks
from assertion.text.sectioning import SectionFinder
from assertion.text.splitting import BULLET, boundaries
from assertion.text.tokens import fold

# A colon that ends its line, and the bulleted items or else the short lines under it.
_LIST = r":[^\S\n]*+(?=\n)((?:\s*+%s[^\n]*+)++|(?:\n[^\S\n]*+[^\s:][^\n:.]{0,60}+%s(?![^\n]))++)"
_FULL_STOP = r"(?:\.[^\S\n]*+)?"  # in format 1 a short line that ends with one is no list item
_LONGEST_LEAD = 1000


class ContextEngine:
    def __init__(self, lexicon: Lexicon, headings: Headings) -> None:
        entries = [entry for entry in lexicon.entries if entry.group.role in ("cue", "pseudo", "stop")]
        # ConText as published knows nothing of brackets or of lists that run over several lines.
        self._reads_layout = lexicon.algorithm == "pertinent"
        self._mends_lines = self._reads_layout and lexicon.format > 1
        self._lists = re.compile(_LIST % (BULLET, _FULL_STOP if self._mends_lines else "")).finditer
        phrases = Phrases(entries, (group for _, group in lexicon.groups))
        self._scopes = SentenceReader(phrases, Grammar(lexicon), asides=self._reads_layout).scopes
        self._sections = SectionFinder(headings)
        self._whole_note = WholeNote(lexicon.entries)
        self._headings_label = any(heading.labels for heading in headings.known.values())

    def label(self, text: str, mentions: list[Mention]) -> None:
        """Label the mentions, which are in order of their starts."""
        for mention in mentions:
            mention.status, mention.temporality, mention.experiencer = "present", "recent", "patient"
        if self._mends_lines:
            text = restore_line_breaks(text)
        cuts = boundaries(text)
        has_lines = self._reads_layout and "\n" in text
        joins_answers = has_lines and self._mends_lines
        folded = b""  # of the whole text, which a lone sentence seldom needs
        surroundings = None
        for start, end, group in by_sentence(cuts, mentions):
            sentence = text[start:end]
            if joins_answers and ":" in sentence and end < len(text) and sentence.rstrip().endswith(":"):
                sentence = text[start : cuts[bisect_right(cuts, end)]]  # a form may have its answer on the next line
            if found := self._scopes(sentence):
                for scope in found:
                    if scope[0].looks_around:
                        if surroundings is None:
                            folded = fold(text)
                            surroundings = Surroundings(text, folded, cuts, self._scopes, self._sections)
                        found = surroundings.fitting(found, start)
                        break
                decide(found, start, group)
        # A cue in the mention's own sentence comes first, then the line that leads its list, then its heading.
        if has_lines:
            self._label_lists(text, cuts, mentions)
        if self._headings_label and (":" in text or "\n" in text or "- " in text):
            folded = folded or fold(text)
            self._label_sections(text, folded, mentions)
        if len(text) >= SHORTEST_NOTE:
            for cue in self._whole_note.cues(folded or fold(text)):
                fill(cue, mentions)

    def _label_lists(self, text: str, cuts: list[int], mentions: list[Mention]) -> None:
        """Apply the cues that are still open at the colon before a list, as in "Come back if you have:"."""
        for match in self._lists(text):
            colon = match.start()
            offset = max(cuts[bisect_right(cuts, colon) - 1], colon - _LONGEST_LEAD)
            for rule, start, end, limit in self._scopes(text[offset : colon + 1]):
                if rule.direction == "forward" and offset + limit > colon and not rule.looks_around:
                    cue = Cue(rule.attribute, rule.value, rule.name, offset + start, offset + end, *match.span(1))
                    fill(cue, mentions)

    def _label_sections(self, text: str, folded: bytes, mentions: list[Mention]) -> None:
        for heading, (_, words, start, end) in self._sections.labelling(text, folded):
            for value in heading.labels:
                fill(Cue(ATTRIBUTE_OF[value], value, heading.rule, start, start + len(words), start, end), mentions)
