"""Finding identical texts, and keeping them in one part of the split.

A rule or model that was tuned on a note would otherwise be tested on that same note, under another patient.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.db import transaction

from annotator.common.bulk import chunks, update_rows
from annotator.common.progress import no_progress
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document, Split
from annotator.corpus.storing import split_of, text_hash
from annotator.studies.models import Study

# A text that more patients than this share is a stock phrase. Keeping them all in one part would undo the split.
MOST_SHARERS = 10


class KnownDocument(NamedTuple):
    name: str
    text_hash: int
    group: str
    split: str


def known_documents(study: Study) -> dict[str, KnownDocument]:
    """The study's documents by name. Any without a text hash (from an archive or release 0.1) get one now."""
    known = {row[0]: KnownDocument(*row) for row in study.documents.values_list(*KnownDocument._fields)}
    if all(each.text_hash is not None for each in known.values()):
        return known
    for batch in document_batches(study.documents.filter(text_hash=None), no_progress):
        rows = [(text_hash(text), key) for key, text in batch.values_list("pk", "text")]
        with transaction.atomic():
            update_rows(Document, ["text_hash"], rows)
    return known_documents(study)


class SplitPlan(NamedTuple):
    parts: dict[str, str]  # by group
    moved: list[str]  # the groups that must leave the test part
    stock_phrases: int


def plan_split(study: Study, new: Collection[tuple[str, int]], known: Collection[KnownDocument] = ()) -> SplitPlan:
    """The parts for new documents, each given as its group and its text's hash.

    A known group keeps its part, unless a new document links it to a group in development. It then moves to
    development, so that nothing that was tuned on ever enters the test part.
    """
    settled = {each.group: each.split for each in known}
    linked, stock_phrases = _linked_groups({*new, *((each.group, each.text_hash) for each in known)})
    parts: dict[str, str] = {}
    for group, _ in new:
        if group not in parts:
            together = linked.get(group, {group})
            taken = {settled[each] for each in together if each in settled}
            part = Split.DEVELOPMENT.value if len(taken) > 1 else min(taken or [split_of(study, min(together))])
            parts.update(dict.fromkeys(together, part))
    return SplitPlan(parts, [group for group, part in parts.items() if settled.get(group, part) != part], stock_phrases)


def move_to_development(study: Study, groups: Iterable[str]) -> int:
    """Returns how many documents moved."""
    return sum(study.documents.filter(group__in=some).update(split=Split.DEVELOPMENT) for some in chunks(groups))


def _linked_groups(texts: Collection[tuple[str, int]]) -> tuple[Mapping[str, set[str]], int]:
    """For each group that shares a text, all the groups linked to it, directly or not; and a count of stock phrases."""
    sharers, texts_of = defaultdict(list), Counter(group for group, _ in texts)
    for group, text in texts:
        sharers[text].append(group)
    linked: dict[str, set[str]] = {}
    stock_phrases = 0
    for groups in sharers.values():
        if len(groups) < 2:
            continue
        if sum(texts_of[group] > 1 for group in groups) > MOST_SHARERS:
            stock_phrases += 1
            continue
        largest = max((linked.setdefault(group, {group}) for group in groups), key=len)
        for group in groups:
            if (others := linked[group]) is not largest:
                largest |= others
                linked.update(dict.fromkeys(others, largest))
    return linked, stock_phrases
