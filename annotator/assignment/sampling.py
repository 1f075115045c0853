"""Seeded samples. Every item, note or patient has a random number of its own, and a sample of n is the n lowest."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from annotator.assignment.changing import withdraw
from annotator.assignment.checking import arranging, assigned_items, begun, check_ready
from annotator.assignment.dealing import draw
from annotator.assignment.models import StratumNote
from annotator.assignment.stratifying import (
    Candidate,
    Frame,
    SamplePlan,
    SampleUnit,
    StratifyBy,
    check_plan,
    items_to_keep,
    keeps_strata,
    results_basis,
    run_named,
    stratify,
)
from annotator.audit.recording import audit
from annotator.common.bulk import chunks, insert_rows
from annotator.common.progress import Progress
from annotator.corpus.models import Item, Stratum
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.versioning import record_design
from assertion import InputError

KEYS_AT_ONCE = 5000


def check_sample(access: Access, sizes: Sequence[int], plan: SamplePlan | None) -> SamplePlan:
    check_ready(access.require(Right.MANAGE).study)
    if not any(sizes):
        raise InputError("Give the sample's size, or one size for each stratum.")
    return check_plan(access.study, plan, sizes)


def sizes_for(populations: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """One size for several strata means that many from each, or all that it has."""
    if len(sizes) == 1 < len(populations):
        return [min(sizes[0], population) for population in populations]
    if len(sizes) != len(populations):
        raise InputError(f"Give one size, or one for each stratum. Strata: {len(populations)}. Sizes: {len(sizes)}.")
    return list(sizes)


@job_named("draw-sample")
def draw_sample(
    access: Access, progress: Progress, sizes: Sequence[int], plan: dict[str, str] | None = None
) -> dict[str, Any]:
    """Draw this many from each stratum. `plan` has the fields of a `SamplePlan`.

    A larger sample holds the smaller one, so a sample can grow after rating has begun.
    """
    with arranging(access) as study:
        checked = check_sample(access, sizes, SamplePlan(**plan) if plan else None)
        frame = stratify(study, checked, progress)
        wanted = dict(zip(frame, sizes_for([len(units) for units in frame.values()], sizes), strict=True))
        _shuffle(study, checked, frame)
        parts = [f"{size:,} of {len(frame[name]):,}" + f" ({name})" * (len(frame) > 1) for name, size in wanted.items()]
        summary = f"{checked}: {', '.join(parts)}"
        with transaction.atomic():
            _check_sizes(study, frame, wanted)
            afresh = not keeps_strata(study, checked)
            _store(study, frame, wanted)
            if afresh:
                study.sampling = asdict(checked)
                if checked.by == StratifyBy.CONCEPT:
                    study.sampling["run_fingerprint"] = run_named(study, checked.run).fingerprint
                    study.sampling["not_positive"] = study.positive_rule.to_json()
                    study.sampling["basis"] = results_basis(study)
                study.save(update_fields=["sampling"])
            record_design(study, access.user)
            audit(access, "drew sample", f"{summary}; seed {study.seed}")
        message = f"Sample drawn of {summary}."
        if removed := withdraw(study, assigned_items(study).filter(stratum=None, pilot=False), progress):
            message += f" Unstarted tasks outside it taken back: {removed:,}. Assign again to even out the work."
    return {"message": message}


def _shuffle(study: Study, plan: SamplePlan, frame: Frame) -> None:
    """Sort each stratum by its units' random numbers.

    A patient's number follows from their name. So once names are corrected, all get new numbers, and the patients of
    the last draw then trade places so that the drawn ones come first. Everyone still has the same chance.
    """
    corrected = sum(bool(each["regrouped"]) for each in study.corrections)
    renumbered = corrected and plan.unit == SampleUnit.PATIENT and keeps_strata(study, plan)
    purpose = f"sample {corrected}" if renumbered else "sample"
    for units in frame.values():
        units.sort(key=lambda unit: (draw(study.seed, purpose, unit.name, unit.start), unit.name, unit.start))
    if renumbered:
        known = set(StratumNote.objects.filter(stratum__study=study).values_list("document", flat=True))
        drawn = set(study.items.exclude(stratum=None).values_list("document", flat=True))
        for units in frame.values():
            earlier = {place: unit for place, unit in enumerate(units) if not known.isdisjoint(unit.documents)}
            drawn_first = sorted(earlier.values(), key=lambda unit: drawn.isdisjoint(unit.documents))
            for place, unit in zip(earlier, drawn_first, strict=True):
                units[place] = unit


def _check_sizes(study: Study, frame: Frame, sizes: dict[str, int]) -> None:
    documents = dict(items_to_keep(study).values_list("pk", "document"))
    begun_documents = set(documents.values())

    def is_begun(unit: Candidate) -> bool:
        return unit.item in documents if unit.item else not begun_documents.isdisjoint(unit.documents)

    for name, units in frame.items():
        size = sizes[name]
        if size > len(units):
            raise InputError(f"{name}: there are only {len(units):,} to draw from, and you asked for {size:,}.")
        if units and size < 1:
            raise InputError(f"{name}: draw at least one, or the sample can't stand for the corpus.")
        least = max((place for place, unit in enumerate(units, 1) if is_begun(unit)), default=0)
        if size < least:
            raise InputError(
                f"{name}: rating has begun, and it takes a sample of {least:,} or more to keep that work in it."
            )


def _store(study: Study, frame: Frame, sizes: dict[str, int]) -> None:
    study.strata.exclude(name__in=[name for name, size in sizes.items() if size]).delete()
    for name, units in frame.items():
        if size := sizes[name]:
            stratum, _ = study.strata.update_or_create(name=name, defaults={"population": len(units), "size": size})
            _store_frame(stratum, units)
            held, drawn = set(stratum.items.values_list("pk", flat=True)), _items_of(units[:size])
            for value, changed in ((None, held - drawn), (stratum, drawn - held)):
                for ids in chunks(sorted(changed), KEYS_AT_ONCE):
                    Item.objects.filter(pk__in=ids).update(stratum=value)


def _store_frame(stratum: Stratum, units: Collection[Candidate]) -> None:
    """Only what has changed is written, since raters wait while a sample is enlarged."""
    held = set(stratum.frame.values_list("document", "units"))
    wanted = set(Counter(document for unit in units for document in unit.documents).items())
    for gone in chunks(held - wanted, KEYS_AT_ONCE):
        stratum.frame.filter(document__in=[document for document, _ in gone]).delete()
    insert_rows(StratumNote, ["document_id", "units"], sorted(wanted - held), stratum_id=stratum.pk)


def _items_of(units: Collection[Candidate]) -> set[int]:
    items = {unit.item for unit in units if unit.item}
    for documents in chunks((key for unit in units if not unit.item for key in unit.documents), KEYS_AT_ONCE):
        items.update(Item.objects.filter(document__in=documents).values_list("pk", flat=True))
    return items


def clear_sample(access: Access) -> dict[str, Any]:
    with arranging(access) as study, transaction.atomic():
        if begun(study).filter(stratum__isnull=False, pilot=False).exists():
            raise InputError("Rating of the sample has begun, so it can't be dropped. It can be made larger.")
        if study.strata.all().delete()[0]:
            study.sampling = {}
            study.save(update_fields=["sampling"])
            record_design(study, access.user)
            audit(access, "dropped sample")
    return {"message": "There is no sample now, so every item is to be rated."}
