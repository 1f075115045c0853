"""The mentions, notes or patients behind a count by concept or answer, each with the evidence on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from annotator.adjudication.evidence import RatedItem, RatedNote
from annotator.adjudication.systems import System
from annotator.reports.quoting import Example, Sentences, Verdict, example_at
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.selecting import unit_scores
from annotator.reports.tabulating import by_item
from assertion import Mention
from assertion.records import Span
from assertion.scoring import Level
from assertion.scoring.units import YES
from assertion.stats import MISSING

MOST_EVIDENCE = 8  # for a note or patient
POSITIVE, NEGATIVE = "positive", "negative"


class Unit(NamedTuple):
    """A mention, note or patient."""

    name: str  # the patient's, or else the note's
    verdicts: list[Verdict]
    documents: list[str]  # the names of its notes that have gold
    evidence: list[Example]  # what the gold or the algorithm calls positive comes first
    more: int  # pieces of evidence that are left out


def listing(report: Report, selection: Mapping[str, Any], *, test: bool) -> Sentences:
    return (Units if selection.get("of") == "units" else Sentences)(report, selection, test=test)


class Units(Sentences):
    def __init__(self, report: Report, selection: Mapping[str, Any], *, test: bool) -> None:
        super().__init__(report, selection, test=test)
        self.levels, self.target = report.levels_of(ALL), report.target
        self.level = self.target.counted_by(report.level)
        self.systems = [] if selection.get("cell") == POSITIVE else self.systems
        self.scores = unit_scores(report, selection)

    def __getitem__(self, page: slice) -> list[Unit]:  # type: ignore[override]
        """Reading a page counts as seeing its items, and is logged."""
        rows = self._rows[page].tolist()
        keys = [self._item_keys(row) for row in rows]
        items = self._open([key for some in keys for key in some])
        places = ([items[key] for key in some if key in items] for some in keys)
        return [self._unit(row, some) for row, some in zip(rows, places, strict=True) if some]

    def _item_keys(self, row: int) -> list[int]:
        keys, item = self.report.evidence.items["key"], self.scores.items[row]
        if self.level == Level.MENTION:
            return [int(keys[item])]
        units = self.levels.units(self.level)
        return list(map(int, keys[np.flatnonzero(self.levels.coverage(self.target).items & (units == units[item]))]))

    def _unit(self, row: int, places: list[tuple[RatedNote, RatedItem]]) -> Unit:
        note = places[0][0]
        if self.target.question:
            evidence = [self._answer(*place) for place in places]
        elif self.scores.matched_rows is None:
            evidence = [example for place in places for example in self._mentions(*place)]
        else:
            evidence = [self._matched(*places[0], row)]
        telling = self.target.answer or POSITIVE
        evidence.sort(key=lambda example: all(verdict.label != telling for verdict in example.verdicts))
        said = [("Gold", self.scores.views[ALL].gold[row])]
        for system in self.systems if self.level != Level.MENTION else ():
            said.append((system.name, self.levels.scores(system, self.target, self.level).views[ALL].predicted[row]))
        return Unit(
            note.group.partition(":")[2] if self.level == Level.PATIENT else note.name,
            [
                Verdict(who, POSITIVE if label == YES else NEGATIVE)
                for who, label in said
                if self.level != Level.MENTION
            ],
            list(dict.fromkeys(note.name for note, _ in places)),
            evidence[:MOST_EVIDENCE],
            len(evidence[MOST_EVIDENCE:]),
        )

    def _answer(self, note: RatedNote, item: RatedItem) -> Example:
        answers = {"Gold": item.answers} | {each.name: note.outputs[each.name].answers for each in self.systems}
        verdicts = [Verdict(who, given.get(self.target.question)) for who, given in answers.items()]
        return replace(example_at(note, item, None), verdicts=verdicts)

    def _said(self, note: RatedNote, system: System) -> list[Mention]:
        """The system's mentions in this note that were scored."""
        output = note.outputs[system.name]
        if self.levels.end_to_end(system):
            return output.mentions if system.stored else output.found or []
        codes = {mention.span: mention.code for mention in note.mentions}
        return [m if system.stored else replace(m, code=codes[m.span]) for m in output.mentions if m.span in codes]

    def _mentions(self, note: RatedNote, item: RatedItem) -> list[Example]:
        """Each place in the item where the gold or a system has the concept."""
        spans = [mention.span for mention in item.mentions if mention.code == self.target.key]
        quotes = []
        for system in self.systems:
            for mention in by_item(note, self._said(note, system))[note.items.index(item)]:
                if mention.code == self.target.key and mention.start >= len(note.text):
                    quotes.append(self._example(note, item, mention.span, system))
                elif mention.code == self.target.key and not any(_overlap(mention.span, span) for span in spans):
                    spans.append(mention.span)
        return [*(self._example(note, item, span, self.report.system) for span in sorted(spans)), *quotes]

    def _matched(self, note: RatedNote, item: RatedItem, row: int) -> Example:
        assert self.scores.matched_rows is not None
        matched, place = self.levels.matched(self.report.system), self.scores.matched_rows[row]
        said, spans = matched.said_in_row[place], matched.spans
        span = int(np.asarray(spans.start)[place]), int(np.asarray(spans.end)[place])
        theirs = None if said == MISSING else (int(matched.system.start[said]), int(matched.system.end[said]))
        example = self._example(note, item, span, self.report.system)
        # Matching is one to one, so a mention that overlaps this one may have been paired with another.
        sides = (
            (item.mentions if place < len(matched.gold) else [], span),
            (self._said(note, self.report.system), theirs),
        )
        for index, (mentions, at) in enumerate(sides):
            label = self._label([each for each in mentions if each.span == at], not index and _rejected(item, span))
            example.verdicts[index] = example.verdicts[index]._replace(label=label)
        return example

    def _example(self, note: RatedNote, item: RatedItem, span: Span, quoting: System) -> Example:
        """A span past the note's end stands for a quote by `quoting` that is not in the note."""
        example = example_at(note, item, span, quoting)
        systems = [quoting] if example.unplaced else self.systems
        sides = {"Gold": item.mentions} | {system.name: self._said(note, system) for system in systems}
        for who, mentions in sides.items():
            rejected = who == "Gold" and _rejected(item, span)
            label = self._label([each for each in mentions if _overlap(each.span, span)], rejected)
            example.verdicts.append(Verdict(who, label))
        return example

    def _label(self, mentions: list[Mention], rejected: bool) -> str:
        """Whether these mentions, the gold's or a system's, are positive for the concept; if not, the reason."""
        rule, ours = self.report.record.rule, [each for each in mentions if each.code == self.target.key]
        if any(map(rule.holds, ours)):
            return POSITIVE
        if ours:
            return " ".join(value for name, value in ours[0].labels().items() if (name, value) in rule.excluded)
        return "another concept" if mentions else "rejected" if rejected else "no mention"


def _rejected(item: RatedItem, span: Span) -> bool:
    return any(_overlap(span, each) for each in item.rejected)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
