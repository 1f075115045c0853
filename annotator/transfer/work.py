"""People's finished work as documents: the gold, a release, or raters' judgments."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

import assertion
from annotator.accounts.models import User
from annotator.accounts.users import find_user
from annotator.adjudication.gold import UNSETTLED, gold_items
from annotator.adjudication.models import Release
from annotator.corpus.models import Item
from annotator.rating.models import Task
from annotator.studies.access import Access
from annotator.transfer.layers import Kind, Layer
from assertion import InputError, Mention

Notes = dict[int, assertion.Document]  # by key, without mentions


@dataclass(slots=True)
class GoldMention(Mention):
    """A mention that says which way it came."""

    source: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**Mention.to_json(self), "source": self.source}


class Piece(NamedTuple):
    """One finished item."""

    item: int
    document: int
    start: int
    end: int
    rater: str | None
    mentions: list[Mention]


PLACE = ["item", "item__document", "item__start", "item__end"]


class Work:
    """A layer of people's work, as far as it is finished and may reach this person.

    A document goes out whole only if every item that needs rating is there, since an unmarked stretch of text says
    "no mention here". Otherwise each finished sentence goes out as a document of its own.
    """

    def __init__(self, access: Access, layer: Layer, counts: Counter[str], *, excerpts: bool) -> None:
        self.access, self.counts, self.excerpts = access, counts, excerpts
        self.pieces: Callable[[Sequence[int]], list[Piece]]
        self.release = find_release(access, layer.name) if layer.kind == Kind.GOLD and layer.name else None
        self.rater = _find_rater(access, layer.name) if layer.kind == Kind.RATER and layer.name else None
        self.own = self.rater is not None and self.rater == access.user
        if layer.kind == Kind.GOLD:
            self.pieces = self._gold
            self._count_missing_gold()
        else:
            self.pieces = self._judgments
            tasks = access.study.tasks.filter(**{"rater": self.rater} if self.rater else {})
            counts["Tasks left out as unfinished or skipped"] = tasks.exclude(state=Task.State.DONE).count()
        if not self.own:
            counts["Items withheld until you have rated them"] = access.unfinished().count()

    def _count_missing_gold(self) -> None:
        outcomes = self.access.study.outcomes
        if self.release:
            self.counts["Items left out of the release as unsettled"] = self.release.unsettled_count
        else:
            self.counts["Items left out as unsettled"] = outcomes.filter(state__in=UNSETTLED).count()
            self.counts["Items left out as waiting for a rater"] = outcomes.filter(state="waiting").count()

    def _gold(self, documents: Sequence[int]) -> list[Piece]:
        rows = gold_items(self.access, self.release).filter(item__document__in=documents)
        return [
            Piece(item, document, start, end, None, list(map(with_source, mentions, sources)))
            for item, document, start, end, mentions, sources in rows.values_list(*PLACE, "mentions", "sources")
        ]

    def _judgments(self, documents: Sequence[int]) -> list[Piece]:
        tasks = Task.objects.filter(item__document__in=documents, state=Task.State.DONE)
        if not self.own:
            tasks = tasks.exclude(item__in=self.access.unfinished().values("item"))
        if self.rater:
            rows = tasks.filter(rater=self.rater).values_list(*PLACE, "mentions")
            return [Piece(item, document, start, end, None, mentions) for item, document, start, end, mentions in rows]
        return [Piece(*row) for row in tasks.values_list(*PLACE, "rater__username", "mentions")]

    def label(self, notes: Notes) -> Iterator[assertion.Document]:
        pieces = self.pieces(list(notes))
        if not self.own:
            self.access.saw({piece.item for piece in pieces}, answers=True)
        needed: dict[int, set[int]] = defaultdict(set)
        for document, item in Item.objects.filter(document__in=list(notes), ratable=True).values_list("document", "pk"):
            needed[document].add(item)
        found: dict[int, dict[str | None, list[Piece]]] = defaultdict(dict)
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


def with_source(m: Mention, source: str) -> Mention:
    return GoldMention(m.start, m.end, m.status, m.temporality, m.experiencer, m.code, source=source)


def _excerpt(note: assertion.Document, piece: Piece) -> assertion.Document:
    start, end = piece.start, piece.end
    mentions = [replace(mention, start=mention.start - start, end=mention.end - start) for mention in piece.mentions]
    meta = {**note.meta, "excerpt_of": note.id, "excerpt_start": start}
    return assertion.Document(f"{note.id}@{start}-{end}", note.text[start:end], meta, mentions, piece.rater)


def find_release(access: Access, name: str) -> Release:
    release = access.study.releases.filter(name=name).first()
    if release is None:
        known = ", ".join(access.study.releases.values_list("name", flat=True)) or "none yet"
        raise InputError(f"There is no release named {name!r}. This study's releases: {known}.")
    if release.withdrawn_at:
        raise InputError(f"The release {name!r} is withdrawn, since a document in it was deleted. Freeze a new one.")
    return release


def raters_of(access: Access) -> list[User]:
    """Those who have tasks here, though they may have left the team."""
    return list(User.objects.filter(Exists(access.study.tasks.filter(rater=OuterRef("pk")))).order_by("username"))


def _find_rater(access: Access, name: str) -> User:
    user = find_user(name)
    if user is None or not access.study.tasks.filter(rater=user).exists():
        known = ", ".join(map(str, raters_of(access))) or "none yet"
        raise InputError(f"Nobody named {name!r} has rated here. This study's raters: {known}.")
    return user
