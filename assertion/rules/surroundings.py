"""Cues that count only in some sections, or only where they carry on from the sentence before."""

from bisect import bisect_right
from collections.abc import Callable

from assertion.rules.effects import Rule
from assertion.rules.scope import Scope
from assertion.text.sectioning import UNKNOWN, SectionFinder

LONGEST_STORY = 6  # the most sentences over which a label is carried on


class Surroundings:
    """Knows each sentence's section and the sentences before it. Ask in order, so that no text is searched twice."""

    def __init__(
        self, text: str, folded: bytes, cuts: list[int], scopes: Callable[[str], list[Scope]], sections: SectionFinder
    ) -> None:
        self._text, self._folded, self._cuts = text, folded, cuts
        self._scopes, self._sections = scopes, sections
        self._searched, self._kind = 0, UNKNOWN
        self._read: dict[int, list[Scope]] = {}

    def fitting(self, found: list[Scope], offset: int) -> list[Scope]:
        """Those scopes of the sentence at `offset` whose cues count there."""
        return [scope for scope in found if not scope[0].looks_around or self._fits(scope[0], offset, scope[1])]

    def _fits(self, rule: Rule, offset: int, cue_start: int) -> bool:
        if rule.continues and not self._carries(rule, bisect_right(self._cuts, offset) - 1):
            return False
        if not (rule.only_in or rule.not_in):
            return True
        if (place := offset + cue_start) > self._searched:
            self._kind = self._sections.kind_before(self._text, self._folded, self._searched, place) or self._kind
            self._searched = place
        return self._kind in rule.only_in if rule.only_in else self._kind not in rule.not_in

    def _carries(self, rule: Rule, sentence: int) -> bool:
        """Whether an earlier sentence starts this rule's label, and every sentence since has continued it."""
        for earlier in reversed(range(max(sentence - LONGEST_STORY, 0), sentence)):
            if earlier not in self._read:
                self._read[earlier] = self._scopes(self._text[self._cuts[earlier] : self._cuts[earlier + 1]])
            alike = [
                other for other, *_ in self._read[earlier] if (other.value, other.family) == (rule.value, rule.family)
            ]
            if not alike:
                return False
            if not all(other.continues for other in alike):
                return True
        return False
