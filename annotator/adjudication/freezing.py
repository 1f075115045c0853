"""Freezing the gold as a named release that never changes."""

import hashlib
from collections.abc import Iterable

import orjson
from django.db import IntegrityError, transaction
from django.urls import reverse

from annotator.adjudication.models import Outcome, Release, ReleaseItem
from annotator.adjudication.settling import UNSETTLED
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.progress import Progress, no_progress
from annotator.corpus.spans import hashed_form
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from annotator.studies.steadying import require_steady
from assertion import InputError, Mention

MAX_NAME_LENGTH = 100


def check_release(access: Access, name: str) -> None:
    access.require(Right.MANAGE)
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A release needs a name of up to {MAX_NAME_LENGTH} printable characters.")
    if access.study.releases.filter(name=name).exists():
        raise InputError(f"There is a release named {name!r} already, and a release never changes.")
    require_steady(access.study)
    if not access.study.outcomes.filter(state=Outcome.State.GOLD).exists():
        raise InputError("There is no gold to freeze yet.")


def start_freezing(access: Access, name: str) -> Job:
    check_release(access, name)
    return start_job(access, f"Freezing release {name}", freeze_job, name=name)


@job_named("freeze")
def freeze_job(access: Access, progress: Progress, name: str) -> dict[str, str]:
    # The release is there already if an earlier try was killed just after making it.
    release = access.study.releases.filter(name=name).first() or freeze(access, name, progress)
    return {
        "message": f"Froze {release.mention_count:,} mentions in {release.item_count:,} items.",
        "url": reverse("releases", args=[access.study.slug]),
    }


def freeze(access: Access, name: str, progress: Progress = no_progress) -> Release:
    """Take all the gold, even what the lead is blind to: freezing shows them none of it."""
    check_release(access, name)
    study = access.study
    # One query, so that the release is the gold of one moment though raters go on saving.
    fields = [
        "item",
        "suggested",
        "sources",
        "mentions",
        "design_version",
        "item__document",
        "item__start",
        "item__end",
    ]
    gold = list(study.outcomes.filter(state=Outcome.State.GOLD).values_list(*fields))
    progress(1, 3)
    documents = {
        pk: (document, hashlib.sha256(text.encode()).hexdigest())
        for pk, document, text in study.documents.values_list("pk", "name", "text").iterator(500)
    }
    digest = content_hash((*documents[pk], start, end, mentions) for *_, mentions, _, pk, start, end in gold)
    progress(2, 3)
    try:
        with transaction.atomic():
            release = study.releases.create(
                name=name,
                digest=digest,
                item_count=len(gold),
                mention_count=sum(len(row[3]) for row in gold),
                unsettled_count=study.outcomes.filter(state__in=UNSETTLED).count(),
                author=access.user,
            )
            names = ["item_id", "suggested", "sources", "mentions", "design_version"]
            insert_rows(ReleaseItem, names, [row[:5] for row in gold], release_id=release.pk)
            audit(access, "froze release", f"{name}, SHA-256 {digest}")
    except IntegrityError:
        raise InputError("The study changed while the release was being made. Try again.") from None
    return release


def content_hash(items: Iterable[tuple[str, str, int, int, list[Mention]]]) -> str:
    """Of document ids, text hashes, item bounds, spans and labels alone, so equal gold hashes alike on any server."""
    lines = [orjson.dumps([*place, [*map(hashed_form, mentions)]]) for *place, mentions in items]
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()
