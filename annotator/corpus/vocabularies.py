"""A study's own vocabularies: previewing an upload, keeping it by a job (UMLS takes minutes), and searching one."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import transaction

from annotator.common.errors import Conflict
from annotator.common.progress import Progress, no_progress
from annotator.corpus.engines import load_vocabulary
from annotator.corpus.models import Vocabulary
from annotator.corpus.preannotating import use_vocabulary
from annotator.jobs.files import Folder
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from assertion import InputError, concepts
from assertion.concepts import UmlsFilter, VocabularyOptions
from assertion.concepts.arguments import vocabulary_options
from assertion.concepts.previewing import VocabularyPreview, preview_vocabulary
from assertion.concepts.searching import ConceptIndex

UMLS_FIELDS = {
    "sources": "UMLS sources",
    "semantic_types": "UMLS semantic types",
    "languages": "UMLS languages",
}
UMLS_PRESET = {name: ", ".join(entries) for name, entries in UmlsFilter()._asdict().items()}


def options_from(given: Mapping[str, Any]) -> VocabularyOptions:
    """Options from the fields of a form, a request or a command. In a study, every term gets a concept code.

    The UMLS filters are comma-separated lists. An empty list keeps everything, and a missing one defaults to the 2001
    paper's.
    """
    lists = {name: given[name].split(",") for name in UMLS_FIELDS if given.get(name) is not None}
    umls = UmlsFilter(**{name: [*filter(None, map(str.strip, entries))] for name, entries in lists.items()})
    return vocabulary_options(given, umls, code_all=True)


def add_vocabulary(
    access: Access, path: Path, name: str, options: VocabularyOptions | None = None
) -> tuple[Vocabulary, list[str]]:
    """Read and store a vocabulary, and list what was changed or left out. An identical upload is stored once."""
    access.require(Right.MANAGE)
    terms = concepts.Vocabulary.load(path, options or options_from({}), name=name)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        saved = Path(folder, "vocabulary.csv")
        terms.save(saved)
        content = saved.read_bytes()
    same = access.study.vocabularies.filter(name=name[:255], fingerprint=terms.fingerprint)
    vocabulary = next((each for each in same if bytes(each.content) == content), None)
    vocabulary = vocabulary or access.study.vocabularies.create(
        name=name[:255], size=len(terms), fingerprint=terms.fingerprint, content=content
    )
    return vocabulary, list(terms.notes)


def adopt_vocabulary(
    access: Access, path: Path, name: str, options: VocabularyOptions, progress: Progress = no_progress
) -> dict[str, Any]:
    """Store the vocabulary, make it the study's, and pre-annotate again."""
    vocabulary, notes = add_vocabulary(access, path, name, options)
    result = use_vocabulary(access, vocabulary, progress)
    return {**result, "notes": notes + result["notes"]}


def find_upload(access: Access, token: str) -> Folder:
    return Folder.find(access.require(Right.MANAGE), "vocabulary", token)


def preview_upload(upload: Folder, options: VocabularyOptions) -> VocabularyPreview:
    return preview_vocabulary(upload.content, options, upload.name)


def start_loading(access: Access, upload: Folder, options: VocabularyOptions) -> Job:
    arguments: dict[str, Any] = {
        "umls": [list(each) for each in options.umls],
        "columns": options.columns,
        "sheet": options.sheet,
    }
    title = f"Loading the vocabulary in {upload.name}"
    with transaction.atomic():
        if upload.job():
            raise Conflict("This vocabulary is being loaded now.")
        return start_job(access.require(Right.MANAGE), title, vocabulary_job, token=upload.token, **arguments)


@job_named("load-vocabulary")
def vocabulary_job(
    access: Access,
    progress: Progress,
    token: str,
    umls: list[list[str]],
    columns: dict[str, str] | None = None,
    sheet: str | None = None,
) -> dict[str, Any]:
    upload = find_upload(access, token)
    if result := upload.recall("result"):
        return dict(result)
    options = replace(options_from({}), columns=columns or {}, sheet=sheet, umls=UmlsFilter(*umls))
    name = "UMLS" if upload.content.is_dir() else upload.name
    try:
        return upload.finish(adopt_vocabulary(access, upload.content, name, options, progress))
    except InputError:
        upload.remove()
        raise


def concept_index(vocabulary: Vocabulary | None) -> ConceptIndex:
    """For searching a study's vocabulary, or with None the default."""
    return _index(vocabulary, vocabulary and vocabulary.fingerprint)


@lru_cache(maxsize=4)
def _index(vocabulary: Vocabulary | None, fingerprint: object) -> ConceptIndex:
    return ConceptIndex(load_vocabulary(vocabulary) if vocabulary else concepts.Vocabulary.default())
