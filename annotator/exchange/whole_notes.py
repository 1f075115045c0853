"""People's work on the notes that are rated all through, which is what a table by concept needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import assertion
from annotator.adjudication.evidence import RatedItem, RatedNote
from annotator.adjudication.gathering import add_tasks, add_unrated, frozen_notes, live_notes
from annotator.adjudication.models import Outcome
from annotator.corpus.models import Document
from annotator.exchange.layers import Layer
from annotator.exchange.rated_documents import Notes, RatedDocuments
from annotator.studies.access import Access


@dataclass(slots=True)
class WholeNote(assertion.Document):
    rated_under: frozenset[int] = frozenset()  # these two hold its items' versions of the design
    fixed_under: frozenset[int] = frozenset()
    fixed: bool = False  # raters could not add a mention


class WholeNotes(RatedDocuments):
    """A partly rated note is left out, since its other sentences may hold a positive mention."""

    def __init__(self, access: Access, layer: Layer, counts: Counter[str]) -> None:
        super().__init__(access, layer, counts, excerpts=False)

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        finished, needed = self._finished(list(notes))
        evidence, by_note = self._evidence(list(notes)), defaultdict(list)
        for each in sorted(finished, key=lambda each: each.start):
            by_note[each.document].append(each)
        unfinished = {key for key in notes if key not in by_note or key not in evidence}
        self._count_left_out(unfinished)
        for key, note in notes.items():
            if key in unfinished:
                continue
            own = by_note[key]
            excluded = {item.key for item in evidence[key].items if item.state == Outcome.State.EXCLUDED and self.gold}
            if not needed[key] <= excluded.union(each.item for each in own):
                self.counts["Documents left out, since only some of their sentences are finished"] += 1
                continue
            items = [self._own_work(item) for item in evidence[key].items if item.key not in excluded]
            yield WholeNote(
                note.id,
                note.text,
                evidence[key].meta,
                [mention for each in own for mention in each.mentions],
                rated_under=frozenset(item.rated_under for item in items),
                fixed_under=frozenset(item.fixed_under for item in items),
                fixed=not all(item.searched for item in items),
            )

    def _evidence(self, keys: list[int]) -> dict[int, RatedNote]:
        reader = Access(self.access.study) if self.own else self.access  # nothing of one's own work is withheld
        documents = Document.objects.filter(pk__in=keys)
        if self.release:
            notes = frozen_notes(reader, documents, self.release)
        else:
            add_unrated(notes := live_notes(reader, documents))
            add_tasks(self.access.study, notes)
        return {note.key: note for note in notes}

    def _own_work(self, item: RatedItem) -> RatedItem:
        if self.rater is None:
            return item
        return replace(item, way="", tasks=[task for task in item.tasks if task.rater == self.rater.username])
