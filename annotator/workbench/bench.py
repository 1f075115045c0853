"""The development part, held ready so that an edit costs one pass of the engine."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.corpus.engines import labeler
from annotator.corpus.models import Vocabulary
from annotator.corpus.spans import deal
from annotator.studies.access import Access
from annotator.workbench.sampling import SAMPLE, GoldItem, Note, Part, outcomes, read_part
from assertion import STANDARD, Labeler, Mention
from assertion.concepts import Term
from assertion.rules import RuleSet
from assertion.scoring import MentionRows
from assertion.stats.arrays import Ints
from assertion.stats.spans import Spans, SpanScore, find_spans


class Place(NamedTuple):
    item: int  # its index in `Bench.items`
    start: int
    end: int


class TermEdits(NamedTuple):
    """All that decides which spans a rule set finds."""

    vocabulary: Vocabulary | None
    added: tuple[Term, ...]
    removed: tuple[str, ...]

    @staticmethod
    def of(rules: RuleSet, vocabulary: Vocabulary | None) -> "TermEdits":
        return TermEdits(vocabulary, tuple(Term(*term) for term in rules.added_terms), tuple(rules.removed_terms))


class Bench:
    """Arrays have a row for each gold mention, and a column for each attribute."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.items: list[tuple[Note, GoldItem]] = [(note, item) for note in part.notes for item in note.items]
        self.mentions = [mention for _, item in self.items for mention in item.mentions]
        self.places = [Place(index, *m.span) for index, (_, item) in enumerate(self.items) for m in item.mentions]
        self.gold = _codes(self.mentions)
        self.item_clusters: Ints = np.unique([note.group for note, _ in self.items], return_inverse=True)[1]
        self.clusters: Ints = self.item_clusters[[place.item for place in self.places]]
        self.searched = any(item.searched for _, item in self.items)
        self._spans = [(note.text, [mention.span for mention in note.mentions]) for note in part.notes]
        # Each edit is compared with the same original, which so stays among the few that are remembered.
        self.labels = lru_cache(4)(self._labels)
        self.found = lru_cache(4)(self._found)
        self.finding = lru_cache(4)(self._finding)

    def _labels(self, rules: RuleSet) -> Ints:
        label = Labeler(rules=rules).label
        return _codes(mention for text, spans in self._spans for mention in label(text, spans))

    def _found(self, edits: TermEdits) -> set[Place]:
        terms = labeler("baseline", edits.vocabulary).vocabulary
        if edits.added or edits.removed:
            terms = terms.edited(edits.added, edits.removed)
        shares = (
            share
            for note in self.part.notes
            for share in deal(terms.find(note.text), [(item.start, item.end) for item in note.items])[0]
        )
        return {Place(index, mention.start, mention.end) for index, share in enumerate(shares) for mention in share}

    def _finding(self, edits: TermEdits) -> SpanScore:
        def spans(places: Iterable[Place]) -> Spans:
            judged = [place for place in places if self.items[place.item][1].searched]
            return Spans(*np.array(judged, dtype=np.int64).reshape(-1, 3).T)

        return find_spans(spans(self.places), spans(self.found(edits)), self.item_clusters)


_ready: dict[int, Bench] = {}
KEPT = 2


def bench_for(access: Access) -> Bench:
    """Every change to an item's gold changes its stamp, so the stamps that this person may see name a bench."""
    study = access.study
    stamps = tuple(outcomes(access).values_list("item", "stamp")[: SAMPLE + 1])
    key = hash((study.pk, study.group_by, study.seed, study.mentions, stamps))
    bench = _ready.pop(key, None) or Bench(read_part(access, most=SAMPLE))
    _ready[key] = bench
    for old in list(_ready)[:-KEPT]:
        _ready.pop(old, None)
    return bench


def _codes(mentions: Iterable[Mention]) -> Ints:
    return np.column_stack(list(MentionRows.of(STANDARD, [list(mentions)]).labels.values()))
