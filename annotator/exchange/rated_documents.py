"""People's finished work as documents: the gold, a release, or raters' judgments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import orjson
from django.db.models import Exists, OuterRef, QuerySet

import assertion
from annotator.accounts.models import User
from annotator.accounts.users import find_user
from annotator.adjudication.gold import find_release, gold_items, outcomes, show_gold, show_tasks
from annotator.adjudication.models import Outcome
from annotator.adjudication.settling import UNSETTLED
from annotator.assignment.models import Task
from annotator.corpus.models import Item
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.access import Access
from assertion import InputError, Mention

Notes = dict[int, assertion.Document]  # by key, without mentions


class FinishedItem(NamedTuple):
    item: int
    document: int
    start: int
    end: int
    rater: str | None
    mentions: list[Mention]
    answers: dict[str, str]


class RatedDocuments:
    """The finished items of the gold, a release or raters' work, without those that this person may not see.

    A document is exported whole only if all its ratable items are finished, since unmarked text would read as having no
    mentions. Otherwise each finished sentence is exported as a document of its own.
    """

    def __init__(self, access: Access, layer: Layer, counts: Counter[str], *, excerpts: bool) -> None:
        self.access, self.counts, self.excerpts = access, counts, excerpts
        self.gold, self.every_rater = layer.kind == LayerKind.GOLD, layer == Layer(LayerKind.RATER)
        self.release = find_release(access, layer.name) if self.gold and layer.name else None
        self.rater = _find_rater(access, layer.name) if not self.gold and layer.name else None
        self.own = self.rater is not None and self.rater == access.user
        # Not filtered by study: SQLite would then scan the study's whole index for each batch.
        self.tasks = Task.objects.filter(rater=self.rater) if self.rater else Task.objects.all()
        if self.release:
            counts["Items left out of the release as unsettled"] = self.release.unsettled_count
        elif self.gold:
            counts["Items left out as unsettled"] = outcomes(access).filter(state__in=UNSETTLED).count()
            counts["Items that an adjudicator excluded"] = outcomes(access).filter(state=Outcome.State.EXCLUDED).count()
            counts["Items left out as waiting for a rater"] = (
                outcomes(access).filter(state=Outcome.State.WAITING).count()
            )
        else:
            unfinished = self.tasks.filter(study=access.study).exclude(state=Task.State.DONE)
            counts["Tasks left out as unfinished or skipped"] = unfinished.count()
        counts["Items withheld until you have rated them"] = 0 if self.own else access.withheld().count()

    def _labels(self, items: QuerySet[Item]) -> Iterable[tuple[int, str | None, list[Mention], dict[str, str]]]:
        """Each finished item's mentions and answers, with its rater's name where the layer is every rater's."""
        if self.gold:
            gold, answers = show_gold(self.access, items, self.release), {}
            if self.access.study.schema.questions:
                answers = dict(
                    gold_items(self.access, self.release).filter(item__in=items).values_list("item", "answers")
                )
            return ((item, None, mentions, answers.get(item, {})) for item, mentions in gold.items())
        done = self.tasks.filter(state=Task.State.DONE, item__in=items)
        rows = done.values_list("item_id", "rater__username", "mentions", "answers", named=True)
        shown = rows if self.own else chain.from_iterable(show_tasks(self.access, rows).values())
        return ((item, rater if self.every_rater else None, *labels) for item, rater, *labels in shown)

    def _finished(self, documents: list[int]) -> tuple[list[FinishedItem], dict[int, set[int]]]:
        """The finished items, and by document those that need rating."""
        items = Item.objects.filter(document__in=documents)
        places, needed = {}, defaultdict(set)
        for item, document, start, end, ratable in items.values_list("pk", "document", "start", "end", "ratable"):
            places[item] = item, document, start, end
            if ratable:
                needed[document].add(item)
        return [FinishedItem(*places[row[0]], *row[1:]) for row in self._labels(items) if row[0] in places], needed

    def _count_left_out(self, documents: set[int]) -> None:
        """Documents with no finished item. Those that a sample passed over are not work still to do."""
        if documents and self.access.study.strata.exists():
            chosen = Item.objects.filter(document__in=documents).exclude(stratum=None, pilot=False)
            due = set(chosen.values_list("document", flat=True))
            self.counts["Documents left out, since they are not in the sample"] += len(documents - due)
            documents = due
        self.counts["Documents left out, since none of their items is finished"] += len(documents)

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        if self.release and self.access.study.corrections:  # a release keeps the fields that its notes had
            for key, evidence in self.release.documents.filter(document__in=list(notes)).values_list(
                "document", "evidence"
            ):
                notes[key].meta = orjson.loads(evidence)["meta"]
        finished, needed = self._finished(list(notes))
        found: dict[int, dict[str | None, list[FinishedItem]]] = defaultdict(dict)
        for each in sorted(finished, key=lambda each: (each.rater or "", each.start)):
            found[each.document].setdefault(each.rater, []).append(each)

        self._count_left_out(notes.keys() - found.keys())
        for key, note in notes.items():
            excerpts = []
            for rater, own in found.get(key, {}).items():
                whole = needed[key] <= {each.item for each in own}
                # Answers about one sentence must not be exported as answers about the whole note.
                if len(own) > 1 and any(each.answers for each in own):
                    self.counts["Documents with answers by sentence, each of which became a document"] += 1
                    excerpts += own
                elif not whole and self.excerpts:
                    self.counts["Partly rated documents, whose finished sentences each became a document"] += 1
                    excerpts += own
                else:
                    self.counts[
                        "Partly rated documents, with the mentions of their finished sentences alone"
                    ] += not whole
                    mentions = [mention for each in own for mention in each.mentions]
                    # Where raters mark no mentions, an empty list would wrongly say that there are none.
                    marked = mentions if mentions or self.access.study.attributes else None
                    yield assertion.Document(note.id, note.text, note.meta, marked, rater, answers=own[0].answers)
            for each in sorted(excerpts, key=lambda each: each.start):
                yield _excerpt(note, each)


def _excerpt(note: assertion.Document, item: FinishedItem) -> assertion.Document:
    start, end = item.start, item.end
    mentions = [replace(mention, start=mention.start - start, end=mention.end - start) for mention in item.mentions]
    meta = {**note.meta, "excerpt_of": note.id, "excerpt_start": start}
    name = f"{note.id}@{start}-{end}"
    return assertion.Document(name, note.text[start:end], meta, mentions, item.rater, answers=item.answers)


def raters_of(access: Access) -> list[User]:
    """Those who have tasks here, though they may have left the team."""
    return list(User.objects.filter(Exists(access.study.tasks.filter(rater=OuterRef("pk")))).order_by("username"))


def _find_rater(access: Access, name: str) -> User:
    user = find_user(name)
    if user is None or not access.study.tasks.filter(rater=user).exists():
        known = ", ".join(map(str, raters_of(access))) or "none yet"
        raise InputError(f"Nobody named {name!r} has rated here. This study's raters: {known}.")
    return user
