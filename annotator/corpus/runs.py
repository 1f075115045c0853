"""Pre-annotation. Running the engine adds outputs, and touches no human work."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.progress import Progress, no_progress
from annotator.corpus.batching import document_batches
from annotator.corpus.concept_list import ask_for_concepts, vocabulary_of
from annotator.corpus.crowding import check_crowding
from annotator.corpus.engines import labeler, labeler_of
from annotator.corpus.models import Algorithm, Document, Item, Output, Run, Vocabulary
from annotator.studies.access import Access
from annotator.studies.models import Study
from annotator.studies.steadying import DesignStep, schedule
from annotator.studies.versioning import record_design
from assertion import DEFAULT_ALGORITHM, Labeler, Mention, __version__


def runs_of(study: Study) -> QuerySet[Run]:
    return study.runs.select_related("algorithm", "vocabulary").defer("algorithm__content", "vocabulary__content")


def preannotator(study: Study) -> Run:
    """The run whose labels raters are shown. After an upgrade of the engine, it is a new run of the same algorithm."""
    run = runs_of(study).filter(suggests=True).first()
    if run is None:
        return _start_run(study, DEFAULT_ALGORITHM, None)
    if run.imported:
        return run
    if (run.engine_version, run.fingerprint) != (__version__, labeler(run.algorithm or run.name).fingerprint):
        with transaction.atomic():
            run = _start_run(study, run.algorithm or run.name, run.vocabulary)
            if labeler(run.algorithm or run.name).slow:
                # The worker must do the labelling, since it is too slow for a request.
                schedule(study, [DesignStep.FIND])
    return run


def ready_run(run: Run, documents: Iterable[Document]) -> Run:
    """The run to show now. Until a slow run's job has labelled these documents, the default rules stand in."""
    if run.imported or not labeler(run.algorithm or run.name).slow:
        return run
    keys = {document.pk for document in documents}
    if run.outputs.filter(document__in=keys).count() == len(keys):
        return run
    with transaction.atomic():
        study = Study.objects.select_for_update(no_key=True).get(pk=run.study_id)
        return study.runs.get_or_create(**_identity(DEFAULT_ALGORITHM, run.vocabulary))[0]


def set_preannotator(access: Access, algorithm: str | Algorithm | Run, vocabulary: Vocabulary | None) -> Run:
    """Tasks that a rater has been shown keep their suggestions; the rest get the new run's."""
    check_crowding(access.study, access.study.unit, algorithm if isinstance(algorithm, Run) else None, vocabulary)
    with transaction.atomic():
        audit(access, "changed pre-annotator", f"{algorithm} with the {vocabulary or 'default'} vocabulary")
        resettle = vocabulary != vocabulary_of(access.study) and ask_for_concepts(access, vocabulary)
        run = _start_run(access.study, algorithm, vocabulary, access.user)
        schedule(access.study, [DesignStep.FIND, DesignStep.SETTLE] if resettle else [DesignStep.FIND])
    return run


def _identity(algorithm: str | Algorithm, vocabulary: Vocabulary | None) -> dict[str, Any]:
    return {
        "name": str(algorithm),
        "imported": False,
        "algorithm": algorithm if isinstance(algorithm, Algorithm) else None,
        "vocabulary": vocabulary,
        "engine_version": __version__,
        "fingerprint": labeler(algorithm).fingerprint,
    }


def _start_run(
    study: Study, algorithm: str | Algorithm | Run, vocabulary: Vocabulary | None, author: User | None = None
) -> Run:
    identity = {"pk": algorithm.pk} if isinstance(algorithm, Run) else _identity(algorithm, vocabulary)
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        study.runs.filter(suggests=True).update(suggests=False)
        run, _ = study.runs.update_or_create(defaults={"suggests": True, "vocabulary": vocabulary}, **identity)
        record_design(study, author)
    return run


def annotate(engine: Labeler, texts: Sequence[str], given: Sequence[Sequence[Mention] | None]) -> list[list[Mention]]:
    """For each text, label the given mentions, or find some where none are given. A given code is kept."""
    spans = [None if mentions is None else [mention.span for mention in mentions] for mentions in given]
    labelled = engine.label_many(zip(texts, spans, strict=True))
    for text, mentions, sources in zip(texts, labelled, given, strict=True):
        if sources:
            for mention, source in zip(mentions, sources, strict=True):
                mention.code = source.code
            engine.vocabulary.add_codes(mentions, text)
    return labelled


def label_documents(engine: Labeler, documents: Sequence[Document]) -> dict[int, list[Mention]]:
    """The engine's labels, by document key.

    It labels the items' fixed mentions if there are any, else the imported spans, else the mentions that it finds.
    """
    fixed: dict[int, list[Mention]] = {}
    items = Item.objects.filter(document__in=documents, spans__isnull=False).order_by("start")
    for document_id, spans in items.values_list("document", "spans"):
        fixed.setdefault(document_id, []).extend(spans or ())
    labelled = annotate(engine, [each.text for each in documents], [fixed.get(d.pk, d.spans) for d in documents])
    return {document.pk: mentions for document, mentions in zip(documents, labelled, strict=True)}


def outputs(run: Run, documents: Iterable[Document]) -> dict[int, list[Mention]]:
    """The run's mentions by document key. Unless the run was imported, missing outputs are made and stored."""
    wanted = {document.pk: document for document in documents}
    found = dict(run.outputs.filter(document__in=list(wanted)).values_list("document", "mentions"))
    missing = [document for pk, document in wanted.items() if pk not in found]
    if missing and not run.imported:
        made = label_documents(labeler_of(run), missing)
        with transaction.atomic():
            insert_rows(Output, ["document_id", "mentions"], made.items(), conflict="ignore", run_id=run.pk)
        found |= made
    return found


def preannotate(access: Access, progress: Progress = no_progress) -> dict[str, str]:
    """Bring the pre-annotator's run up to date, so that no rater waits for it."""
    run = preannotator(access.study)
    if run.imported:
        return {"message": f"Raters are shown the labels of {run}."}
    count = 0
    for batch in document_batches(access.study.documents.exclude(outputs__run=run), progress):
        count += len(outputs(run, batch))
    return {"message": f"Pre-annotated {count:,} documents with {run}."}
