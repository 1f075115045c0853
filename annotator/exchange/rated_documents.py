"""People's finished work as documents: the gold, a release, or raters' judgments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

import assertion
from annotator.accounts.models import User
from annotator.accounts.users import find_user
from annotator.adjudication.gold import find_release, outcomes, show_gold, show_tasks
from annotator.adjudication.models import Outcome
from annotator.adjudication.settling import UNSETTLED
from annotator.assignment.models import Task
from annotator.corpus.models import Item
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.access import Access
from assertion import InputError, Mention

Notes = dict[int, assertion.Document]  # by key, without mentions


class FinishedItem(NamedTuple):
    """One finished item."""

    item: int
    document: int
    start: int
    end: int
    rater: str | None
    mentions: list[Mention]


class RatedDocuments:
    """A layer of people's work, as far as it is finished and may reach this person.

    A document goes out whole only if every item that needs rating is there, since an unmarked stretch of text says
    "no mention here". Otherwise each finished sentence goes out as a document of its own.
    """

    def __init__(self, access: Access, layer: Layer, counts: Counter[str], *, excerpts: bool) -> None:
        self.access, self.counts, self.excerpts = access, counts, excerpts
        self.gold, self.every_rater = layer.kind == LayerKind.GOLD, layer == Layer(LayerKind.RATER)
        self.release = find_release(access, layer.name) if self.gold and layer.name else None
        self.rater = _find_rater(access, layer.name) if not self.gold and layer.name else None
        self.own = self.rater is not None and self.rater == access.user
        # Not narrowed to the study, whose index SQLite would then go all through for each batch of its documents.
        self.tasks = Task.objects.filter(rater=self.rater) if self.rater else Task.objects.all()
        if self.release:
            counts["Items left out of the release as unsettled"] = self.release.unsettled_count
        elif self.gold:
            counts["Items left out as unsettled"] = outcomes(access).filter(state__in=UNSETTLED).count()
            counts["Items left out as waiting for a rater"] = (
                outcomes(access).filter(state=Outcome.State.WAITING).count()
            )
        else:
            unfinished = self.tasks.filter(study=access.study).exclude(state=Task.State.DONE)
            counts["Tasks left out as unfinished or skipped"] = unfinished.count()
        counts["Items withheld until you have rated them"] = 0 if self.own else access.withheld().count()

    def _answers(self, items: QuerySet[Item]) -> Iterable[tuple[int, str | None, list[Mention]]]:
        """Each finished item, with its rater's name where the layer is every rater's."""
        if self.gold:
            return ((item, None, mentions) for item, mentions in show_gold(self.access, items, self.release).items())
        done = self.tasks.filter(state=Task.State.DONE, item__in=items)
        rows = done.values_list("item_id", "rater__username", "mentions", named=True)
        shown = rows if self.own else chain.from_iterable(show_tasks(self.access, rows).values())
        return ((item, rater if self.every_rater else None, mentions) for item, rater, mentions in shown)

    def _pieces(self, documents: list[int]) -> tuple[list[FinishedItem], dict[int, set[int]]]:
        """The finished items, and by document those that need rating."""
        items = Item.objects.filter(document__in=documents)
        places, needed = {}, defaultdict(set)
        for item, document, start, end, ratable in items.values_list("pk", "document", "start", "end", "ratable"):
            places[item] = item, document, start, end
            if ratable:
                needed[document].add(item)
        answers = self._answers(items)
        return [
            FinishedItem(*places[item], rater, mentions) for item, rater, mentions in answers if item in places
        ], needed

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        pieces, needed = self._pieces(list(notes))
        found: dict[int, dict[str | None, list[FinishedItem]]] = defaultdict(dict)
        for piece in sorted(pieces, key=lambda piece: (piece.rater or "", piece.start)):
            found[piece.document].setdefault(piece.rater, []).append(piece)

        for key, note in notes.items():
            if key not in found:
                self.counts["Documents left out, since none of their items is finished"] += 1
            excerpts = []
            for rater, own in found.get(key, {}).items():
                whole = needed[key] <= {piece.item for piece in own}
                if not whole and self.excerpts:
                    self.counts["Partly rated documents, whose finished sentences each became a document"] += 1
                    excerpts += own
                    continue
                if not whole:
                    self.counts["Partly rated documents, with the mentions of their finished sentences alone"] += 1
                mentions = [mention for piece in own for mention in piece.mentions]
                yield assertion.Document(note.id, note.text, note.meta, mentions, rater)
            for piece in sorted(excerpts, key=lambda piece: piece.start):
                yield _excerpt(note, piece)


def _excerpt(note: assertion.Document, piece: FinishedItem) -> assertion.Document:
    start, end = piece.start, piece.end
    mentions = [replace(mention, start=mention.start - start, end=mention.end - start) for mention in piece.mentions]
    meta = {**note.meta, "excerpt_of": note.id, "excerpt_start": start}
    return assertion.Document(f"{note.id}@{start}-{end}", note.text[start:end], meta, mentions, piece.rater)


def raters_of(access: Access) -> list[User]:
    """Those who have tasks here, though they may have left the team."""
    return list(User.objects.filter(Exists(access.study.tasks.filter(rater=OuterRef("pk")))).order_by("username"))


def _find_rater(access: Access, name: str) -> User:
    user = find_user(name)
    if user is None or not access.study.tasks.filter(rater=user).exists():
        known = ", ".join(map(str, raters_of(access))) or "none yet"
        raise InputError(f"Nobody named {name!r} has rated here. This study's raters: {known}.")
    return user
