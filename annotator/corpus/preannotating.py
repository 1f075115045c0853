"""Changing how a study is pre-annotated: its vocabulary and its algorithm."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

import assertion
from annotator.common.progress import Progress, no_progress
from annotator.corpus import storing
from annotator.corpus.batching import document_batches
from annotator.corpus.coding import recode_runs
from annotator.corpus.cutting import Cut
from annotator.corpus.models import Algorithm, Item, Run, Vocabulary
from annotator.corpus.runs import preannotate, preannotator, set_preannotator
from annotator.corpus.signals import preannotated
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.steadying import DesignStep, applying
from assertion import InputError

Choice = TypeVar("Choice")


def algorithm_choices(access: Access) -> dict[str, str | Algorithm]:
    """The built-in algorithms, and every version of the study's own, by name."""
    own = access.study.algorithms.defer("content").order_by("name", "version")
    return {name: name for name in assertion.ALGORITHMS} | {str(each): each for each in own}


def preannotator_choices(access: Access) -> dict[str, str | Algorithm | Run]:
    """The algorithms, and the imported runs."""
    imported = access.study.runs.filter(imported=True).order_by("name")
    return {**algorithm_choices(access), **{run.name: run for run in imported}}


def choose(algorithms: Mapping[str, Choice], name: str) -> Choice:
    if name not in algorithms:
        raise InputError(f"There is no algorithm named {name[:100]!r}. Choose from: {', '.join(algorithms)}.")
    return algorithms[name]


def find_vocabulary(access: Access, key: int | None) -> Vocabulary | None:
    """One of the study's, or for None the default."""
    vocabulary = access.study.vocabularies.defer("content").filter(pk=key or 0).first()
    if key is not None and vocabulary is None:
        raise InputError("This study has no such vocabulary.")
    return vocabulary


def change_preannotation(access: Access, algorithm: str, vocabulary_key: int | None) -> Job:
    """Change the pre-annotator to one of `preannotator_choices`, with a stored vocabulary or the default one."""
    chosen = choose(preannotator_choices(access.require(Right.MANAGE)), algorithm)
    run = set_preannotator(access, chosen, find_vocabulary(access, vocabulary_key))
    return start_job(access, f"Pre-annotating with {run}", refresh)


def use_vocabulary(access: Access, vocabulary: Vocabulary | None, progress: Progress = no_progress) -> dict[str, Any]:
    """Change the vocabulary alone, and bring the study up to date. None is the default vocabulary."""
    access.require(Right.MANAGE)
    run = preannotator(access.study)
    set_preannotator(access, run if run.imported else run.algorithm or run.name, vocabulary)
    return refresh(access, progress)


@job_named("preannotate")
def refresh(access: Access, progress: Progress = no_progress) -> dict[str, Any]:
    """Find the fixed mentions again with today's vocabulary, in notes that are not yet in use. Then pre-annotate."""
    with applying(access.study, DesignStep.FIND):
        run = preannotator(access.study)
        if access.study.vocabularies.exists():
            recode_runs(access.study, progress)
        changed, kept = find_again(access.study, access.study.items.filter(spans__isnull=False), progress)
        preannotate(access, progress)
    preannotated.send(Study, study=access.study, progress=progress)
    notes = [f"Documents whose fixed mentions changed: {changed:,}."] if changed else []
    if kept:
        notes.append(f"Documents that keep their fixed mentions, being sampled, assigned or rated: {kept:,}.")
        notes.append("Those can have no gold for a concept that is new to the list.")
    if access.study.asks_concepts and access.study.outcomes.exists():
        notes.append("Finished work keeps its concepts. The Design page says if any of it no longer fits the list.")
    terms = f"{run.vocabulary} ({run.vocabulary.size:,} terms)" if run.vocabulary else "the default vocabulary"
    return {"message": f"Pre-annotated with {run} and {terms}.", "notes": notes}


def find_again(study: Study, fixed: QuerySet[Item], progress: Progress = no_progress) -> tuple[int, int]:
    """Find these items' fixed mentions again. Returns how many documents changed, and how many were in use."""
    run, changed, kept = preannotator(study), 0, 0
    for batch in document_batches(
        study.documents.filter(spans__isnull=True, pk__in=fixed.values("document")), progress
    ):
        records = {key: assertion.Document(name, text) for key, name, text in batch.values_list("pk", "name", "text")}
        used = storing.in_use(list(records))
        free = [key for key in records if key not in used]
        prepared = storing.prepare(study, run, [records[key] for key in free], take_spans=False)
        cuts: dict[int, list[tuple[Any, ...]]] = {}
        items = Item.objects.filter(document__in=free).order_by("start")
        for key, *cut in items.values_list("document", *Cut._fields):
            cuts.setdefault(key, []).append(tuple(cut))
        differing = {key: each for key, each in zip(free, prepared, strict=True) if each.cuts != cuts.get(key)}
        with transaction.atomic():
            used |= storing.in_use(list(differing))  # someone may have been assigned one meanwhile
            replaced = [(key, each) for key, each in differing.items() if key not in used]
            storing.replace_items(study, run, replaced)
            Item.objects.filter(document__in=set(free) - used).exclude(fixed_under=None).update(fixed_under=None)
        changed += len(replaced)
        kept += len(used)
    return changed, kept
