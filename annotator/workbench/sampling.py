"""The gold that the workbench works on: one part of it, and only what this person may see."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import QuerySet

import assertion
from annotator.adjudication.evidence import RatedNote
from annotator.adjudication.gathering import live_notes
from annotator.adjudication.gold import gold_items
from annotator.common.bulk import chunks
from annotator.common.wording import counted
from annotator.corpus.models import Document, Split
from annotator.studies.access import Access, Right
from assertion import InputError

GROUP = "group"  # the meta field by which the library keeps a patient's notes together
SAMPLE = 20_000  # the most mentions used where someone is waiting for the answer


class Part(NamedTuple):
    notes: list[RatedNote]
    sampled: bool

    @property
    def size(self) -> int:
        return sum(len(note.mentions) for note in self.notes)

    def documents(self) -> list[assertion.Document]:
        return [assertion.Document(note.name, note.text, {GROUP: note.group}, note.mentions) for note in self.notes]


def gold_of_part(access: Access, split: Split = Split.DEVELOPMENT) -> QuerySet[Any]:
    """Ordered by stamp, which is random, so that the first rows are a random sample."""
    return gold_items(access.require(Right.MANAGE)).filter(item__document__split=split).order_by("stamp")


def read_part(access: Access, split: Split = Split.DEVELOPMENT, most: int | None = None) -> Part:
    """With `most`, whole items are drawn until they hold that many mentions."""
    drawn, size, sampled = {}, 0, False
    for item, document, sources in gold_of_part(access, split).values_list("item", "item__document", "sources"):
        if sampled := most is not None and size >= most:
            break
        size += len(sources) or 1
        drawn[item] = document
    batches = (Document.objects.filter(pk__in=keys).order_by("pk") for keys in chunks(sorted(set(drawn.values()))))
    notes = [note for batch in batches for note in live_notes(access, batch)]
    for note in notes:
        note.items = [item for item in note.items if item.key in drawn]
    return Part(notes, sampled)


def withheld_gold(access: Access) -> int:
    """How many items' gold is kept from this person. Figures that others worked out may rest on it."""
    return access.unfinished().filter(item__outcome__state="gold").count()


@contextmanager
def explaining_lack(access: Access) -> Iterator[None]:
    """If there is too little gold and some is withheld from this person, the refusal says so."""
    try:
        yield
    except InputError as error:
        if not (withheld := withheld_gold(access)):
            raise
        raise InputError(
            f"The gold of {counted(withheld, 'item')} is withheld from you until you have finished rating there. "
            f"The rest is not enough: {error}"
        ) from None
