"""An uploaded vocabulary, which a job reads, since UMLS takes minutes."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from annotator.common.progress import Progress
from annotator.corpus.preannotating import add_vocabulary, use_vocabulary
from annotator.jobs.files import Folder, receive
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from assertion import InputError
from assertion.concepts import UmlsFilter

UMLS_FIELDS = {
    "sources": "UMLS sources",
    "semantic_types": "UMLS semantic types",
    "languages": "UMLS languages",
}
UMLS_PRESET = {name: ", ".join(entries) for name, entries in UmlsFilter()._asdict().items()}


def umls_filter(listed: dict[str, Any]) -> UmlsFilter:
    """From lists with commas between the entries. An empty list keeps all, and a missing one is the paper's."""
    given = {name: listed[name] for name in UMLS_FIELDS if listed.get(name) is not None}
    return UmlsFilter(**{name: [*filter(None, map(str.strip, text.split(",")))] for name, text in given.items()})


def start_vocabulary_upload(access: Access, files: Sequence[UploadedFile], umls: UmlsFilter) -> Job:
    folder = receive(access.require(Right.MANAGE), "vocabulary", files)
    title = f"Loading the vocabulary in {folder.name}"
    return start_job(access, title, vocabulary_job, token=folder.token, umls=[list(each) for each in umls])


@job_named("load-vocabulary")
def vocabulary_job(access: Access, progress: Progress, token: str, umls: list[list[str]]) -> dict[str, Any]:
    folder = Folder.find(access, "vocabulary", token)
    if result := folder.recall("result"):
        return dict(result)
    name = "UMLS" if folder.content.is_dir() else folder.name
    try:
        vocabulary = add_vocabulary(access, folder.content, name, UmlsFilter(*umls))
    except InputError:
        folder.remove()
        raise
    return folder.finish(use_vocabulary(access, vocabulary, progress))
