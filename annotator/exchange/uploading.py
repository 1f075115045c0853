"""An upload of notes: kept while its reading is previewed and corrected, and then imported by a job."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from django.db import transaction

from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.common.progress import Progress
from annotator.corpus.spans import bare, within
from annotator.exchange.checking import check_layer, fault
from annotator.exchange.importing import ImportOptions, import_documents, read_file, with_known_texts
from annotator.exchange.layers import Layer
from annotator.exchange.matching import NoteCounts, NoteMatcher
from annotator.jobs.files import Folder
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from assertion import Document, InputError, formats
from assertion.formats.common.summary import first_few

SAMPLE_CHARACTERS = 400


@dataclass
class Reading:
    """The user's choices of how to read the file. The rest is guessed."""

    format: str | None = None
    options: formats.ReadOptions = field(default_factory=formats.ReadOptions)


class UploadPreview(NamedTuple):
    found: formats.Preview
    notes: NoteCounts
    faults: list[str]  # those that the reader found, and the ids that clash with the study's


def find_upload(access: Access, token: str) -> Folder:
    return Folder.find(access.require(Right.MANAGE), "notes", token)


def waiting_uploads(access: Access) -> list[Folder]:
    """This person's uploads that are neither imported nor being imported."""
    busy = {job.arguments.get("token") for job in access.study.jobs.filter(state__in=ACTIVE)}
    return [
        folder for folder in Folder.all(access, "notes") if any(folder.files.glob("*")) and folder.token not in busy
    ]


def reading_of(access: Access, upload: Folder) -> Reading:
    stored = upload.recall("reading") or {}
    options = replace(formats.ReadOptions.from_json(stored.get("options"), access.study.schema), name=upload.name)
    return Reading(stored.get("format"), options)


def correct(upload: Folder, reading: Reading) -> None:
    refuse_if_busy(upload)
    upload.remember("reading", {"format": reading.format, "options": reading.options.to_json()})


def preview_upload(access: Access, upload: Folder) -> UploadPreview:
    """Read the start of the upload. Unknown labels that a failed import met further on are listed too."""
    reading, matcher, clashes = reading_of(access, upload), NoteMatcher(access.study), []

    def match(record: Document) -> None:
        if cause := matcher.match(record):
            clashes.append(fault(record, cause))

    options = with_known_texts(access.study, replace(reading.options, skip_faulty=True))
    found = formats.preview(upload.content, reading.format, options, each=match)
    faults, found.summary.faults = [*found.summary.faults, *clashes], []
    for label in upload.recall("unmapped") or ():
        if label in reading.options.label_map:
            found.label_map.setdefault(label, reading.options.label_map[label])
        elif not found.complete and label not in found.unmapped and label not in found.label_map:
            found.unmapped.append(label)
    audit(access, "previewed upload", upload.token)
    return UploadPreview(found, matcher.counts, first_few(list(map(str, faults))))


def samples(access: Access, found: formats.Preview) -> list[Document]:
    """The start of the first documents, with spans so that offsets can be checked, but no labels that could unblind."""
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
    refuse_if_busy(upload)
    upload.remove()


def start_import(
    access: Access, upload: Folder, layer: Layer, *, take_attributes: bool | None = None, keep_if_refused: bool = True
) -> Job:
    check_layer(access.require(Right.MANAGE), layer)
    arguments = {"layer": str(layer), "keep_if_refused": keep_if_refused, "take_attributes": take_attributes}
    with transaction.atomic():
        refuse_if_busy(upload)
        title = f"Importing {upload.name}"
        return start_job(access, title, import_job, cancellable=False, token=upload.token, **arguments)


@job_named("import")
def import_job(
    access: Access,
    progress: Progress,
    token: str,
    layer: str,
    keep_if_refused: bool,
    take_attributes: bool | None = None,
) -> dict[str, Any]:
    upload = find_upload(access, token)
    if result := upload.recall("result"):
        return dict(result)
    try:
        reading = reading_of(access, upload)
        options = ImportOptions(Layer.parse(layer), upload.name, reading.options.skip_faulty, take_attributes)
        records, summary = read_file(access.study, upload.content, reading.format, reading.options, options.layer)
        result = import_documents(access, records, options, progress, summary)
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


def refuse_if_busy(upload: Folder) -> None:
    if upload.job():
        raise Conflict("This upload is being used by a job now.")
