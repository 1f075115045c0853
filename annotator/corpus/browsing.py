"""Listing, searching and reading a study's documents."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, TextField, When
from django.db.models.functions import Left, Substr

from annotator.audit.recording import audit
from annotator.corpus.models import Document
from annotator.studies.access import Access

PAGE_SIZE = 50
OPENING_CHARACTERS = 160
SEARCH_SECONDS = 0.15
SEARCH_WINDOW = 1_000
APOSTROPHE = "['\u2018\u2019\u02bc\u00b4`]"
PHRASE = re.compile(r'["“]([^"”]*)["”]|(\S+)')


class Found(NamedTuple):
    keys: list[int]
    next: int | None  # the `after` with which to continue the search, or None at the study's end


def document_keys(access: Access) -> "QuerySet[Document, int]":
    """The documents' keys, for paging. They come from an index, so a late page is as quick as the first."""
    return access.documents().order_by("pk").values_list("pk", flat=True)


def listed(access: Access, keys: Sequence[int]) -> list[Document]:
    """These documents, each with the `opening` of its text in place of the whole."""
    rows = Document.objects.filter(pk__in=list(keys)).order_by("pk").only("name", "group", "split")
    prefix = f"{access.study.group_by}:"
    group_name = Case(When(group__startswith=prefix, then=Substr("group", len(prefix) + 1)), output_field=TextField())
    found: list[Document] = list(rows.annotate(opening=Left("text", OPENING_CHARACTERS), group_name=group_name))
    if found:
        audit(access, "listed documents", ", ".join(document.name for document in found))
    return found


def search(access: Access, words: str, patient: str = "", after: int = 0) -> Found:
    """The next documents, of this patient if one is given, that have every word or quoted phrase in their id or text.

    Searching a large study takes a while, so this stops after SEARCH_SECONDS even if it has found nothing. `Found.next`
    says where to continue.
    """
    matching, group = Q(), re.escape(f"{access.study.group_by}:")
    for phrase, word in PHRASE.findall(words):
        pattern = _pattern(phrase or word)
        matching &= Q(name__iregex=pattern) | Q(text__iregex=pattern)
    if words:
        matching |= Q(group__iregex=f"^{group}{_pattern(words)}$")
    documents = access.documents()
    if patient:
        documents = documents.filter(group__iregex=f"^{group}{_pattern(patient)}$")
    in_order = documents.order_by("pk").values_list("pk", flat=True)
    deadline, keys = time.monotonic() + SEARCH_SECONDS, list[int]()
    while window := list(in_order.filter(pk__gt=after)[:SEARCH_WINDOW]):
        keys += in_order.filter(matching, pk__range=(window[0], window[-1]))[: PAGE_SIZE + 1]
        if len(keys) > PAGE_SIZE:
            return Found(keys[:PAGE_SIZE], keys[PAGE_SIZE - 1])
        after = window[-1]
        if len(window) == SEARCH_WINDOW and time.monotonic() > deadline:
            return Found(keys, after)
    return Found(keys, None)


def _pattern(phrase: str) -> str:
    """A regular expression, since SQLite's LIKE knows the letter case of ASCII alone."""
    return re.sub(APOSTROPHE, APOSTROPHE, r"\s+".join(map(re.escape, phrase.split())))
