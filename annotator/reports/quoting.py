"""The sentences behind a count, with what the gold, the algorithms or the raters said of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

from annotator.adjudication.evidence import FinishedTask, RatedItem, RatedNote
from annotator.adjudication.fairness import OPENED_TEST_PART
from annotator.adjudication.gold import show_items
from annotator.adjudication.systems import System
from annotator.corpus.markup import marked_text
from annotator.reports.agreeing import REJECTED
from annotator.reports.caching import read_notes
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.selecting import matches
from annotator.studies.access import Right
from assertion import Cue, Mention
from assertion.records import Span
from assertion.schema import CODE
from assertion.stats import MISSING
from assertion.text import sentences

MOST_CONTEXT = 400  # characters on either side of a mention
SCORED = ("gold", "units")  # the kinds of list that show what an algorithm said


class Verdict(NamedTuple):
    """What the gold, an algorithm or a rater said."""

    who: str
    label: str | None
    cue: Cue | None = None
    cue_words: str = ""
    rule_query: str = ""  # for the workbench


@dataclass
class Example:
    """A mention in its sentence. Offsets are the document's."""

    note: RatedNote
    item: RatedItem
    span: Span
    bounds: Span
    verdicts: list[Verdict] = field(default_factory=list)
    unplaced: str = ""  # in place of a sentence: what an algorithm quoted, though the note lacks it

    @property
    def text(self) -> str:
        return self.note.text[slice(*self.bounds)]

    @property
    def html(self) -> str:
        """The sentence, with the mention and the first algorithm's cue and scope marked."""
        cues = tuple(verdict.cue for verdict in self.verdicts[1:2] if verdict.cue)
        return marked_text(
            self.note.text, [Mention(*self.span, cues=cues)] * (self.span[0] < self.span[1]), *self.bounds, cues=True
        )


def sentence_around(text: str, span: Span) -> Span:
    """The sentences that a span touches, cut short if they are very long."""
    start, end = span
    touched = [edge for first, last in sentences(text) if first < end and start < last for edge in (first, last)]
    return max(min([start, *touched]), start - MOST_CONTEXT), min(max([end, *touched]), end + MOST_CONTEXT)


def example_at(note: RatedNote, item: RatedItem, span: Span | None, system: System | None = None) -> Example:
    """With no span, shows the item's start. A span past the note's end stands for a quote that the note lacks."""
    if span is None:
        return Example(note, item, (item.start, item.start), (item.start, min(item.end, item.start + MOST_CONTEXT)))
    example = Example(note, item, span, sentence_around(note.text, span))
    if system and span[0] >= len(note.text):
        example.unplaced = note.outputs[system.name].unplaced[span[0] - len(note.text)]
    return example


class Sentences:
    """The mentions that a count's query selects: those of the development part or, if `test`, of the test part."""

    def __init__(self, report: Report, selection: Mapping[str, Any], *, test: bool) -> None:
        self.report, self.access, self.test = report, report.access.require(Right.READ), test
        self.of, self.choice = selection.get("of", "gold"), selection.get("choice")
        self.systems = [report.system, *[report.other] * (selection.get("cell") == "only")] * (self.of in SCORED)
        self.mentions, rows, self.title, self.conditions = matches(report, selection)
        self._rows = rows[report.evidence.test[self.mentions["item"][rows]] == test]
        self.elsewhere = len(rows) - len(self._rows)  # how many are in the other part

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, page: slice) -> list[Example]:
        """Reading a page counts as seeing its items, and is logged."""
        rows = self._rows[page]
        keys = self.report.evidence.items["key"][self.mentions["item"][rows]].tolist()
        items, examples = self._open(keys), []
        for row, key in zip(rows.tolist(), keys, strict=True):
            if key in items:
                table = self.mentions
                span = (int(table["start"][row]), int(table["end"][row])) if "start" in table else None
                examples.append(example := example_at(*items[key], span, self.report.system))
                example.verdicts = self._raters(example) if self.of == "ratings" else self._scored(example, row)
        return examples

    def _open(self, keys: Sequence[int]) -> dict[int, tuple[RatedNote, RatedItem]]:
        """Those of the items that may be shown, by key."""
        report, action = self.report, OPENED_TEST_PART if self.test else "viewed report sentences"
        shown = show_items(self.access, keys, action, runs=self.of != "ratings")
        documents = self.access.documents().filter(items__in=shown).distinct()
        notes = read_notes(self.access, documents, report.release, self.systems or [report.system], run_slow=False)
        return {item.key: (note, item) for note in notes for item in note.items if item.key in shown}

    def _chosen(self, task: FinishedTask, span: Span) -> list[str | None]:
        """A rater's label, concept or answer here, if they gave one."""
        mentions = [mention for mention in task.blind or () if mention.span == span]
        if self.choice == CODE:
            names, rejected = self.report.record.concepts, span in map(tuple, task.rejected)
            return [REJECTED] if rejected else [names.get(m.code or "", m.code) for m in mentions]
        if self.choice:
            return [task.blind_answers[self.choice]] if self.choice in task.blind_answers else []
        return [mention.get(self.report.attribute) for mention in mentions]

    def _raters(self, example: Example) -> list[Verdict]:
        said = [Verdict(task.rater, label) for task in example.item.tasks for label in self._chosen(task, example.span)]
        if self.access.can[Right.MANAGE]:
            return said
        # Adjudicators don't see raters' names. Sort by label, since the original order would give the names away.
        return [Verdict("a rater", label) for label in sorted((verdict.label for verdict in said), key=str)]

    def _scored(self, example: Example, row: int) -> list[Verdict]:
        """The labels are the ones that were scored, which the rule for repeated terms may have changed."""
        gold, values, verdicts = self.report.gold_of(ALL), dict(enumerate(self.report.values)), list[Verdict]()
        for system in self.systems:
            scored = gold.scored(system)
            scores = scored.attributes[self.report.attribute]
            verdicts = verdicts or [Verdict("Gold", values.get(scores.gold[row]))]
            theirs = scored.partner[row] if row < len(gold) else scored.invented[row - len(gold)]
            span = None if theirs == MISSING else (scored.system.start[theirs], scored.system.end[theirs])
            verdicts.append(self._verdict(system, values.get(scores.predicted[row]), example.note, span))
        return verdicts

    def _verdict(self, system: System, label: str | None, note: RatedNote, span: Span | None) -> Verdict:
        mentions = note.outputs[system.name].mentions if system.name in note.outputs else []
        cues = (cue for mention in mentions if mention.span == span for cue in mention.cues)
        cue = next((cue for cue in cues if cue.attribute == self.report.attribute), None)
        words = note.text[cue.start : cue.end] if cue else ""
        if system.stored or (cue and cue.overrules) or not self.access.can[Right.MANAGE]:
            return Verdict(system.name, label, cue, words)
        query = urlencode({"algorithm": system.name, **({"rule": cue.rule} if cue else {})})
        return Verdict(system.name, label, cue, words, query)
