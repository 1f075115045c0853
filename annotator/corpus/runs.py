"""Pre-annotation. Running the engine adds outputs, and touches no human work."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.progress import Progress, no_progress
from annotator.corpus.batching import document_batches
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
    if (run.engine_version, run.fingerprint) != (__version__, labeler(run.algorithm or run.name).fingerprint):
        return _start_run(study, run.algorithm or run.name, run.vocabulary)
    return run


def set_preannotator(access: Access, algorithm: str | Algorithm, vocabulary: Vocabulary | None) -> Run:
    """Tasks that a rater has been shown keep their suggestions; the rest get the new run's."""
    with transaction.atomic():
        audit(access, "changed pre-annotator", f"{algorithm} with the {vocabulary or 'default'} vocabulary")
        run = _start_run(access.study, algorithm, vocabulary, access.user)
        schedule(access.study, [DesignStep.FIND])
    return run


def _start_run(
    study: Study, algorithm: str | Algorithm, vocabulary: Vocabulary | None, author: User | None = None
) -> Run:
    fingerprint = labeler(algorithm).fingerprint
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        study.runs.filter(suggests=True).update(suggests=False)
        run, _ = study.runs.update_or_create(
            name=str(algorithm),
            imported=False,
            algorithm=algorithm if isinstance(algorithm, Algorithm) else None,
            vocabulary=vocabulary,
            engine_version=__version__,
            fingerprint=fingerprint,
            defaults={"suggests": True},
        )
        record_design(study, author)
    return run


def annotate(engine: Labeler, text: str, given: Sequence[Mention] | None) -> list[Mention]:
    """Label the given mentions, which keep their codes, or find some where none are given."""
    if given is None:
        return engine.label(text)
    mentions = engine.label(text, [mention.span for mention in given])
    for mention, source in zip(mentions, given, strict=True):
        mention.code = source.code
    return mentions


def spans_to_label(documents: Sequence[Document]) -> dict[int, list[Mention] | None]:
    """By document: its items' fixed mentions, or else those that came with it, or else None."""
    fixed: dict[int, list[Mention]] = {}
    items = Item.objects.filter(document__in=documents, spans__isnull=False).order_by("start")
    for document_id, spans in items.values_list("document", "spans"):
        fixed.setdefault(document_id, []).extend(spans or ())
    return {document.pk: fixed.get(document.pk, document.spans) for document in documents}


def outputs(run: Run, documents: Iterable[Document]) -> dict[int, list[Mention]]:
    """The run's mentions by document. Our own runs label, and keep, any that they haven't reached yet."""
    wanted = {document.pk: document for document in documents}
    found = dict(run.outputs.filter(document__in=list(wanted)).values_list("document", "mentions"))
    missing = [document for pk, document in wanted.items() if pk not in found]
    if missing and not run.imported:
        engine, given = labeler_of(run), spans_to_label(missing)
        made = {document.pk: annotate(engine, document.text, given[document.pk]) for document in missing}
        with transaction.atomic():
            insert_rows(Output, ["document_id", "mentions"], made.items(), conflict="ignore", run_id=run.pk)
        found |= made
    return found


def preannotate(access: Access, progress: Progress = no_progress) -> dict[str, str]:
    """Bring the pre-annotator's run up to date, so that no rater waits for it."""
    run = preannotator(access.study)
    count = 0
    for batch in document_batches(access.study.documents.exclude(outputs__run=run), progress):
        count += len(outputs(run, batch))
    return {"message": f"Pre-annotated {count:,} documents with {run}."}
