"""The gold that the workbench works on: one part of it, and only what this person may see."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

import assertion
from annotator.adjudication.gold import gold_items
from annotator.adjudication.models import Source
from annotator.common.bulk import chunks
from annotator.common.errors import Conflict
from annotator.common.wording import counted
from annotator.corpus.models import Document, Split
from annotator.studies.access import Access, Right
from assertion import InputError, Mention

GROUP = "group"  # the meta field by which the library keeps a patient's notes together
SAMPLE = 20_000  # mentions, where an answer must come soon


class GoldItem(NamedTuple):
    key: int
    start: int
    end: int
    searched: bool  # people found its spans, or they were imported, so they can judge a vocabulary
    mentions: list[Mention]


class Note(NamedTuple):
    key: int
    name: str
    group: str
    text: str
    items: list[GoldItem]

    @property
    def mentions(self) -> list[Mention]:
        return [mention for item in self.items for mention in item.mentions]


class Part(NamedTuple):
    notes: list[Note]
    sampled: bool

    @property
    def size(self) -> int:
        return sum(len(item.mentions) for note in self.notes for item in note.items)

    def documents(self) -> list[assertion.Document]:
        return [assertion.Document(note.name, note.text, {GROUP: note.group}, note.mentions) for note in self.notes]


def outcomes(access: Access, split: Split = Split.DEVELOPMENT) -> QuerySet[Any]:
    """Stamps are random, so any leading run of these is a fair sample."""
    if access.require(Right.MANAGE).study.reshaping:
        raise Conflict("The study's design has just changed. Try again once its items are ready.")
    return gold_items(access).filter(item__document__split=split).order_by("stamp")


def read_part(access: Access, split: Split = Split.DEVELOPMENT, most: int | None = None) -> Part:
    """With `most`, whole items are drawn until they hold that many mentions."""
    is_open = ExpressionWrapper(Q(item__spans__isnull=True), BooleanField())
    columns = ["item__document", "item", "item__start", "item__end", "sources", "mentions"]
    rows = outcomes(access, split).values_list(*columns, is_open)
    items: dict[int, list[GoldItem]] = defaultdict(list)
    size, sampled = 0, False
    for document, key, start, end, sources, mentions, marked in rows.iterator():
        if sampled := most is not None and size >= most:
            break
        size += len(mentions) or 1
        items[document].append(GoldItem(key, start, end, marked or Source.IMPORTED in sources, mentions))
    notes = [
        Note(key, name, group, text, sorted(items[key], key=lambda item: item.start))
        for keys in chunks(sorted(items))
        for key, name, group, text in Document.objects.filter(pk__in=keys)
        .order_by("pk")
        .values_list("pk", "name", "group", "text")
    ]
    return Part(notes, sampled)


def withheld_gold(access: Access) -> int:
    """How many items' gold is kept from this person. Figures that others worked out may rest on it."""
    return access.unfinished().filter(item__outcome__state="gold").count()


@contextmanager
def explaining_lack(access: Access) -> Iterator[None]:
    """A refusal for too little gold says so when there is more than this person may see."""
    try:
        yield
    except InputError as error:
        if not (withheld := withheld_gold(access)):
            raise
        raise InputError(
            f"The gold of {counted(withheld, 'item')} is withheld from you until you have finished rating there. "
            f"The rest is not enough: {error}"
        ) from None
