"""The sentences behind a count, with what the gold, the algorithms or the raters said of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

from annotator.adjudication.gold import gold_items
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.common.progress import Progress
from annotator.corpus.engines import labeler
from annotator.corpus.markup import marked_text
from annotator.corpus.models import Document, Item, Run
from annotator.reports.matching import matches
from annotator.reports.options import ALL, Options
from annotator.reports.report import Report
from annotator.reports.systems import System
from annotator.reports.tabs import Need
from annotator.studies.access import Access, Right
from assertion import Cue, Mention
from assertion.records import Span
from assertion.text import sentences

MOST_CONTEXT = 400  # characters on either side of a mention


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

    item: Item
    span: Span
    bounds: Span
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.item.document.text[slice(*self.bounds)]

    @property
    def html(self) -> str:
        """With the first algorithm's cue and scope."""
        cues = tuple(verdict.cue for verdict in self.verdicts[1:2] if verdict.cue)
        return marked_text(self.item.document.text, [Mention(*self.span, cues=cues)], *self.bounds, cues=True)


class Evidence:
    """The mentions that a count's query selects, in the development part or, deliberately, in the test part."""

    def __init__(self, report: Report, selection: Mapping[str, Any], *, test: bool) -> None:
        self.report, self.access, self.test = report, report.access.require(Right.READ), test
        self.of, self.comparing = selection.get("of", "gold"), selection.get("cell") == "only"
        found = matches(report, selection)
        self.title, self.conditions = found.title, found.conditions
        self._rows = found.in_part(test=test)
        self.elsewhere = found.table.shape[1] - len(self._rows)  # how many are in the other part

    @staticmethod
    def of_query(access: Access, selection: Mapping[str, Any], *, test: bool, wait: Progress | None) -> "Evidence":
        needs = {"gold": {Need.GOLD}, "ratings": {Need.RATINGS}, "spans": {Need.GOLD, Need.SPANS}}
        grouping = {Need.METADATA} if selection.get("by") else set()
        report = Report(access, Options.of(selection), needs[selection.get("of", "gold")] | grouping, wait=wait)
        return Evidence(report, selection, test=test)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, page: slice) -> list[Example]:
        """Reading a page counts as seeing its items, and is logged."""
        rows = self._rows[page].tolist()
        items = (
            self.access.study.items.exclude(pk__in=self.access.withheld())
            .filter(pk__in={row[0] for row in rows})
            .defer("spans")
            .in_bulk()
        )
        notes = self.access.documents().defer("spans", "meta").in_bulk({item.document_id for item in items.values()})
        splits = {key: sentences(note.text) for key, note in notes.items()}
        examples = []
        for key, start, end in (row for row in rows if row[0] in items):
            item = items[key]
            item.document = notes[item.document_id]
            examples.append(Example(item, (start, end), _around(splits[item.document_id], start, end)))
        if self.of == "ratings":
            self._add_raters(examples)
        elif self.of == "gold":
            self._add_gold_and_algorithms(examples, notes)
        self.access.saw(items, answers=True, runs=self.of != "ratings")
        if items:
            action = "opened test part" if self.test else "viewed report sentences"
            audit(self.access, action, f"items {', '.join(map(str, sorted(items)))}")
        return examples

    def _add_raters(self, examples: Sequence[Example]) -> None:
        tasks = Task.objects.filter(item__in={each.item.pk for each in examples}, blind__isnull=False)
        said: dict[tuple[int, Span], list[Verdict]] = defaultdict(list)
        for item, rater, mentions in tasks.order_by("rater__username").values_list("item", "rater__username", "blind"):
            for mention in mentions or ():
                said[item, mention.span].append(Verdict(rater, getattr(mention, self.report.attribute)))
        for example in examples:
            example.verdicts = said[example.item.pk, example.span]
            if not self.access.can[Right.MANAGE]:
                # As on the adjudication screen. They are ordered by label, since the order of names would tell.
                labels = sorted((verdict.label for verdict in example.verdicts), key=str)
                example.verdicts = [Verdict("a rater", label) for label in labels]

    def _add_gold_and_algorithms(self, examples: Sequence[Example], notes: Mapping[int, Document]) -> None:
        report, gold = self.report, self.report.gold_of(ALL)
        entries = gold_items(self.access, report.release).filter(item__document__in=list(notes))
        spans: dict[int, list[Span]] = defaultdict(list)
        for document, mentions in entries.order_by("item__start").values_list("item__document", "mentions"):
            spans[document] += [mention.span for mention in mentions]
        systems = [report.system, report.other] if self.comparing else [report.system]
        outputs = [{key: _output(system, note, spans[key]) for key, note in notes.items()} for system in systems]
        # The labels are the ones that were scored, which the rule for repeated terms may have changed.
        scored = [gold.labels(report.attribute), *(gold.predictions(system, report.attribute) for system in systems)]
        keys, starts, ends = gold.items["item"][gold.item], gold["start"], gold["end"]
        for example in examples:
            row = ((keys == example.item.pk) & (starts == example.span[0]) & (ends == example.span[1])).argmax()
            truth, *labels = ([*report.values, None][column[row]] for column in scored)
            example.verdicts = [Verdict("Gold", truth)]
            for system, label, output in zip(systems, labels, outputs, strict=True):
                example.verdicts.append(self._verdict(system, label, output[example.item.document_id], example))

    def _verdict(self, system: System, label: str | None, output: Mapping[Span, Mention], example: Example) -> Verdict:
        cues = output[example.span].cues if example.span in output else ()
        cue = next((cue for cue in cues if cue.attribute == self.report.attribute), None)
        words = example.item.document.text[cue.start : cue.end] if cue else ""
        if system.imported or not self.access.can[Right.MANAGE]:
            return Verdict(system.name, label, cue, words)
        query = urlencode({"algorithm": system.name, **({"rule": cue.rule} if cue else {})})
        return Verdict(system.name, label, cue, words, query)


def _output(system: System, note: Document, spans: Sequence[Span]) -> dict[Span, Mention]:
    if isinstance(system.source, Run):
        mentions = system.source.outputs.filter(document=note).values_list("mentions", flat=True).first() or []
    else:
        mentions = labeler(system.source).label(note.text, spans)
    return {mention.span: mention for mention in mentions}


def _around(bounds: Sequence[Span], start: int, end: int) -> Span:
    """The sentences that a span touches."""
    touched = [edge for first, last in bounds if first < end and start < last for edge in (first, last)]
    return max(min([start, *touched]), start - MOST_CONTEXT), min(max([end, *touched]), end + MOST_CONTEXT)
