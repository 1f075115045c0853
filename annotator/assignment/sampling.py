"""Seeded samples. Every item has a random number of its own, and a sample of n is the n lowest."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.assignment.changing import withdraw
from annotator.assignment.checking import arranging, assigned_items, check_ready
from annotator.assignment.dealing import draw
from annotator.assignment.models import UNSTARTED, Task
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.progress import Progress
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Item
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.versioning import record_design
from assertion import InputError
from assertion.rules import has_negation_phrase

SIMPLE = ("All items",)
BY_NEGATION = ("With a negation phrase", "Without a negation phrase")


def begun(study: Study) -> QuerySet[Item]:
    """The items that a rater has been shown or has rated."""
    return study.items.filter(Exists(Task.objects.filter(~UNSTARTED | Q(served_at__isnull=False), item=OuterRef("pk"))))


def check_sample(access: Access, sizes: Sequence[int]) -> None:
    check_ready(access.require(Right.MANAGE).study)
    if len(sizes) not in (1, 2) or min(sizes) < 1:
        raise InputError("A sample needs at least one item, and a stratified one at least one in each stratum.")


@job_named("draw-sample")
def draw_sample(access: Access, progress: Progress, sizes: Sequence[int]) -> dict[str, Any]:
    """One size draws a simple sample. Two draw that many items with a negation phrase, and that many without.

    A larger sample holds the smaller one, so a sample can grow after rating has begun.
    """
    with arranging(access) as study:
        check_sample(access, sizes)
        names = SIMPLE if len(sizes) == 1 else BY_NEGATION
        ranked = _ranked(study, progress, stratified=len(sizes) > 1)
        with transaction.atomic():
            needed = set(begun(study).filter(stratum__isnull=False).values_list("pk", flat=True))
            for name, items, size in zip(names, ranked, sizes, strict=True):
                _check_size(name, items, size, needed)
            study.strata.exclude(name__in=names).delete()
            for name, items, size in zip(names, ranked, sizes, strict=True):
                stratum, _ = study.strata.update_or_create(name=name, defaults={"population": len(items), "size": size})
                held, drawn = set(stratum.items.values_list("pk", flat=True)), set(items[:size])
                for value, changed in ((None, held - drawn), (stratum, drawn - held)):
                    for ids in chunks(sorted(changed), 5000):
                        Item.objects.filter(pk__in=ids).update(stratum=value)
            parts = zip(names, ranked, sizes, strict=True)
            summary = " and ".join(
                f"{size:,} of {len(items):,} {name.lower() if len(names) > 1 else 'items'}"
                for name, items, size in parts
            )
            record_design(study, access.user)
            audit(access, "drew sample", f"{summary}; seed {study.seed}")
        message = f"Sample drawn: {summary}."
        if removed := withdraw(study, assigned_items(study).filter(stratum=None, pilot=False), progress):
            message += f" Unstarted tasks outside it taken back: {removed:,}. Assign again to even out the work."
    return {"message": message}


def _ranked(study: Study, progress: Progress, *, stratified: bool) -> list[list[int]]:
    """Each stratum's items, in the order of the draw."""
    ranked = in_draw_order(study, study.items.filter(ratable=True, pilot=False), "sample")
    if not stratified:
        return [ranked]
    negating = set(_negating_items(study, progress))
    return [[item for item in ranked if item in negating], [item for item in ranked if item not in negating]]


def in_draw_order(study: Study, items: QuerySet[Item], purpose: str) -> list[int]:
    rows = items.values_list("pk", "document__name", "start").iterator(chunk_size=10_000)
    return [pk for _, pk in sorted((draw(study.seed, purpose, name, start), pk) for pk, name, start in rows)]


def _negating_items(study: Study, progress: Progress) -> Iterator[int]:
    for batch in document_batches(study.documents.all(), progress):
        texts = dict(batch.values_list("pk", "text"))
        items = Item.objects.filter(document__in=list(texts), ratable=True)
        for pk, document, start, end in items.values_list("pk", "document", "start", "end"):
            if has_negation_phrase(texts[document][start:end]):
                yield pk


def _check_size(name: str, ranked: Sequence[int], size: int, needed: set[int]) -> None:
    if size > len(ranked):
        raise InputError(f"{name}: there are only {len(ranked):,} to draw from, and you asked for {size:,}.")
    least = max((place for place, item in enumerate(ranked, 1) if item in needed), default=0)
    if size < least:
        raise InputError(
            f"{name}: rating has begun, and it takes a sample of {least:,} or more to keep that work in it."
        )


def clear_sample(access: Access) -> dict[str, Any]:
    with arranging(access) as study, transaction.atomic():
        if begun(study).filter(stratum__isnull=False).exists():
            raise InputError("Rating of the sample has begun, so it can't be dropped. It can be made larger.")
        if study.strata.all().delete()[0]:
            record_design(study, access.user)
            audit(access, "dropped sample")
    return {"message": "There is no sample now, so every item is to be rated."}
