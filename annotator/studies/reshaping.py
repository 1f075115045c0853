"""Updating a study's items, splits and gold after a change of its design."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

import assertion
from annotator.adjudication.settling import settle_study
from annotator.assignment.changing import redraw_unaided
from annotator.common.bulk import chunks, update_rows
from annotator.common.progress import Progress, no_progress
from annotator.corpus import storing
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document
from annotator.corpus.preannotating import refresh
from annotator.corpus.runs import preannotator
from annotator.corpus.twins import known_documents, plan_split
from annotator.jobs.models import ACTIVE
from annotator.jobs.names import job_named
from annotator.jobs.running import JobOrResult, is_large, start_job
from annotator.studies.access import Access, open_studies
from annotator.studies.models import Study
from annotator.studies.steadying import DesignStep, applying, study_lock

APPLYING = "Applying the new design"
RETRY_AFTER = timedelta(minutes=1)  # a full disk would otherwise fail a new job every two seconds


def start_applying(access: Access) -> JobOrResult:
    """Run the pending design steps: at once in a small study that is not busy, or else in a job."""
    study = access.study
    if DesignStep.FIND not in study.unapplied and not is_large(study):
        with study_lock(study, wait=False) as free:
            if free:
                return apply_design(access, no_progress)
    return start_job(access, APPLYING, apply_design)


def resume_changes() -> None:
    """Restart the design changes that a crash or a full disk interrupted. The worker calls this regularly."""
    for study in open_studies().exclude(unapplied={}):
        just_tried = Q(title=APPLYING, created_at__gt=timezone.now() - RETRY_AFTER)
        if not study.jobs.filter(Q(state__in=ACTIVE) | just_tried).exists():
            with study_lock(study, wait=False) as free:
                if free and study.unapplied:
                    start_job(Access(study), APPLYING, apply_design)


@job_named("apply-design")
def apply_design(access: Access, progress: Progress) -> dict[str, Any]:
    study, said = access.study, ["The design is saved."]
    with study_lock(study):
        while step := next((step for step in DesignStep if step in study.unapplied), None):
            with applying(study, step):
                said.append(_do(step, access, progress))
    return {"message": " ".join(dict.fromkeys(said))}


def _do(step: DesignStep, access: Access, progress: Progress) -> str:
    study = access.study
    match step:
        case DesignStep.REGROUP:
            _regroup(study, progress)
            return "The notes are grouped and split afresh."
        case DesignStep.RECUT:
            kept = _recut(study, progress)
            left = f" Notes that keep their old items, as labels were imported for them meanwhile: {kept:,}."
            return f"Items to rate: {study.items.filter(ratable=True).count():,}." + left * bool(kept)
        case DesignStep.FIND:
            return str(refresh(access, progress)["message"])
        case DesignStep.SETTLE:
            settle_study(study, progress)
            return "The gold is worked out afresh."
        case DesignStep.REDRAW:
            redraw_unaided(access, progress)
            return "The new unaided share is drawn from the items that no rater has been shown."


def _regroup(study: Study, progress: Progress) -> None:
    hashes = {each.name: each.text_hash for each in known_documents(study).values()}
    rows = study.documents.values_list("pk", "name", "meta").iterator()
    texts = {pk: (assertion.Document(name, "", meta).group(study.group_by), hashes[name]) for pk, name, meta in rows}
    parts, done = plan_split(study, texts.values()).parts, 0
    for some in chunks(texts.items()):
        progress(done, len(texts))
        values = [(group, parts[group], pk) for pk, (group, _) in some]
        with transaction.atomic():
            update_rows(Document, ["group", "split"], values)
        done += len(some)


def _recut(study: Study, progress: Progress) -> int:
    """Cut the documents into items again. Returns how many were left alone because they now have work on them."""
    run, kept = preannotator(study), 0
    for batch in document_batches(study.documents.all(), progress):
        rows = batch.values_list("pk", "name", "text", "spans")
        records = {pk: assertion.Document(name, text, mentions=spans) for pk, name, text, spans in rows}
        prepared = storing.prepare(study, run, list(records.values()), take_spans=True)
        with transaction.atomic():
            free = set(batch.values_list("pk", flat=True)) - (used := storing.in_use(list(records)))
            pairs = zip(records, prepared, strict=True)
            storing.replace_items(study, run, [(key, each) for key, each in pairs if key in free])
        kept += len(used)
    return kept
