"""An upload of notes: kept while its reading is previewed and corrected, and then imported by a job."""

from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.common.progress import Progress
from annotator.corpus.spans import bare, within
from annotator.exchange.checking import check_layer
from annotator.exchange.importing import import_file
from annotator.exchange.layers import Layer
from annotator.jobs.files import Folder
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from assertion import Document, InputError, formats

SAMPLE_CHARACTERS = 400


@dataclass
class Reading:
    """The corrections to what would be guessed."""

    format: str | None = None
    options: formats.ReadOptions = field(default_factory=formats.ReadOptions)


def find_upload(access: Access, token: str) -> Folder:
    return Folder.find(access.require(Right.MANAGE), "notes", token)


def waiting_uploads(access: Access) -> list[Folder]:
    """This person's uploads that are neither imported nor being imported."""
    busy = {job.arguments.get("token") for job in access.study.jobs.filter(state__in=ACTIVE)}
    return [
        folder for folder in Folder.all(access, "notes") if any(folder.files.glob("*")) and folder.token not in busy
    ]


def reading_of(upload: Folder) -> Reading:
    stored = upload.recall("reading") or {}
    options = replace(formats.ReadOptions.from_json(stored.get("options")), name=upload.name)
    return Reading(stored.get("format"), options)


def correct(upload: Folder, reading: Reading) -> None:
    _refuse_if_busy(upload)
    upload.remember("reading", {"format": reading.format, "options": reading.options.to_json()})


def preview_upload(access: Access, upload: Folder) -> formats.Preview:
    """With any labels that an import met further into the file than a preview reads."""
    reading = reading_of(upload)
    found = formats.preview(upload.content, reading.format, reading.options)
    for label in upload.recall("unmapped") or ():
        if label in reading.options.label_map:
            found.label_map.setdefault(label, reading.options.label_map[label])
        elif not found.complete and label not in found.unmapped and label not in found.label_map:
            found.unmapped.append(label)
    audit(access, "previewed upload", upload.token)
    return found


def samples(access: Access, found: formats.Preview) -> list[Document]:
    """How the first documents begin. Spans show that offsets are read rightly; labels would unblind the reader."""
    names = [document.id for document in found.documents if "\0" not in document.id]
    blind = set(
        access.unfinished().filter(item__document__name__in=names).values_list("item__document__name", flat=True)
    )
    return [
        replace(
            document,
            text=document.text[:SAMPLE_CHARACTERS],
            mentions=[] if document.id in blind else within(map(bare, document.mentions or ()), 0, SAMPLE_CHARACTERS),
        )
        for document in found.documents
    ]


def discard(upload: Folder) -> None:
    _refuse_if_busy(upload)
    upload.remove()


def start_import(access: Access, upload: Folder, layer: Layer, *, keep_if_refused: bool = True) -> Job:
    check_layer(access.require(Right.MANAGE), layer)
    with transaction.atomic():
        _refuse_if_busy(upload)
        arguments = {"token": upload.token, "layer": str(layer), "keep_if_refused": keep_if_refused}
        return start_job(access, f"Importing {upload.name}", import_job, cancellable=False, **arguments)


@job_named("import")
def import_job(access: Access, progress: Progress, token: str, layer: str, keep_if_refused: bool) -> dict[str, Any]:
    upload = find_upload(access, token)
    if result := upload.recall("result"):
        return dict(result)
    reading = reading_of(upload)
    try:
        result = import_file(access, upload.content, reading.format, reading.options, Layer.parse(layer), progress)
    except InputError as error:
        if not keep_if_refused:
            upload.remove()
        elif isinstance(error, formats.UnmappedLabelsError):
            upload.remember("unmapped", sorted({*(upload.recall("unmapped") or ()), *error.labels}))
            cause = (
                f"it has labels of unknown meaning, such as “{error.labels[0][:60]}”. Its preview now asks about them."
            )
            raise InputError(cause, error.file, error.line) from None
        raise
    return upload.finish(result)


def _refuse_if_busy(upload: Folder) -> None:
    if upload.job():
        raise Conflict("This upload is being imported now.")
