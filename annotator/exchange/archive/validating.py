"""Checking an archive's content like any other import. The manifest's checksums catch only accidents."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models.functions import Length

from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.hashing import content_hash, evidence_hash, text_hash
from annotator.adjudication.models import Outcome, ReleaseItem, Source
from annotator.assignment.stratifying import plan_of
from annotator.common.fields import MentionsField
from annotator.corpus.engines import labeler, labeler_of, load_vocabulary
from annotator.corpus.models import Output
from annotator.exchange.archive.evidence import has_sound_evidence, has_sound_views
from annotator.exchange.archive.shapes import DesignSettings, has_shape
from annotator.exchange.archive.tables import archived_tables, columns, name_of
from annotator.exchange.layers import Layer
from annotator.rating.models import Judgment
from annotator.studies.models import Study
from annotator.studies.ownership import ModelClass, rows_of
from annotator.studies.schemas import check_schema, checked_exclusions
from annotator.studies.versioning import settings_of
from assertion import STANDARD, InputError

Pairs = set[tuple[str, str]]  # attributes, each with a value; or questions, each with an answer


def find_fault(study: Study) -> str | None:
    """The first fault in a study that was just loaded. This also recomputes its rule sets' and vocabularies' hashes."""
    try:
        return next(_faults(study), None)
    except InputError as error:
        return f"a rule set, model or vocabulary in it can't be read ({error.cause})"


def _faults(study: Study) -> Iterator[str]:
    yield from _design_faults(study)
    if study.items.filter(end__gt=Length("document__text")).exists():
        yield "an item lies outside its document's text"
    # Work that was done under an earlier schema keeps its labels.
    schemas = [STANDARD, study.schema, *study.designs.values_list("schema", flat=True)]
    labels = {(each.name, value) for schema in schemas for each in schema.attributes for value in each.values}
    answers = {(each.name, value) for schema in schemas for each in schema.questions for value in each.values}
    for model in archived_tables():
        for name, field in columns(model).items():
            if isinstance(field, MentionsField):
                yield from _mention_faults(study, model, name, labels)
            elif name in ("answers", "blind_answers") and not _all(study, model, [name], _among(answers)):
                yield f"{name_of(model)}.jsonl has an answer that none of the study's questions has"
    if not _all(study, Judgment, ["labels", "suggested"], _among(labels)):
        yield "judgment.jsonl has a label that the study's schema lacks"
    if not _all(study, Output, ["unplaced"], lambda quotes: _among(labels)(*(each["labels"] for each in quotes))):
        yield "output.jsonl has a quote with a label that the study's schema lacks"
    for model in Outcome, ReleaseItem:
        for mentions, sources in rows_of(study, model).values_list("mentions", "sources").iterator():
            if len(mentions) != len(sources) or any(source not in Source.values for source in sources):
                yield f"{name_of(model)}.jsonl doesn't say which way each mention became gold"
    yield from _release_faults(study)
    _redo_fingerprints(study)


def _design_faults(study: Study) -> Iterator[str]:
    if len(set(study.attributes) & set(study.schema.names)) < len(study.attributes):
        yield "the study asks for an attribute that its schema lacks, or for one twice"
    if not has_shape(settings_of(study), DesignSettings):
        yield "the study's design has a setting that is out of range"
    try:
        check_schema(study.schema, STANDARD)
        checked_exclusions(study.not_positive, study.schema)
        plan_of(study)
        for layer in study.imports.values_list("layer", flat=True):
            Layer.parse(layer)
    except InputError as error:
        yield f"the study's design is not valid ({error.cause})"
    except KeyError:
        yield "the plan of the study's sample is incomplete"


def _among(known: Pairs) -> Callable[..., bool]:
    return lambda *given: all(known.issuperset(each.items()) for each in given if each is not None)


def _all(study: Study, model: ModelClass, names: list[str], test: Callable[..., bool]) -> bool:
    return all(test(*row) for row in rows_of(study, model).values_list(*names).distinct().iterator())


def _mention_faults(study: Study, model: ModelClass, name: str, labels: Pairs) -> Iterator[str]:
    has = columns(model)
    ends: dict[str, Any] = {
        "item": "item__end",
        "end": "end",
        "text": Length("text"),
        "document": Length("document__text"),
    }
    end = next(end for column, end in ends.items() if column in has)
    for mentions, last in rows_of(study, model).exclude(**{name: None}).values_list(name, end).iterator():
        for mention in mentions:
            if mention.end > last:
                yield f"{name_of(model)}.jsonl has a mention outside its text"
            if not labels.issuperset(mention.labels().items()):
                yield f"{name_of(model)}.jsonl has a label that the study's schema lacks"


def _release_faults(study: Study) -> Iterator[str]:
    """A withdrawn release has lost a document, so its hash can't be checked; nothing is read from it either."""
    for release in study.releases.filter(withdrawn_at=None):
        held = study.documents.filter(pk__in=release.entries.values("item__document"))
        documents = {
            key: (name, text_hash(text)) for key, name, text in held.values_list("pk", "name", "text").iterator(500)
        }
        rows = release.entries.values_list("item__document", "item__start", "item__end", "mentions", "answers")
        if not has_sound_evidence(release):
            yield f"the record of the release {release.name[:100]!r} can't be read"
            continue
        record = None if release.record is None else StudyRecord.from_json(release.record)
        if content_hash(((*documents[key], *rest) for key, *rest in rows.iterator()), record) != release.digest:
            yield f"the release {release.name[:100]!r} is not what its hash says"
        if release.evidence_digest and release.evidence_digest != evidence_hash(release):
            yield f"the evidence of the release {release.name[:100]!r} is not what its hash says"
        if not has_sound_views(release):
            yield f"the stored report of the release {release.name[:100]!r} can't be read"


def _redo_fingerprints(study: Study) -> None:
    for run in study.runs.filter(suggests=True):
        labeler_of(run)
    for algorithm in study.algorithms.defer("content"):
        algorithm.fingerprint = labeler(algorithm).fingerprint
        algorithm.save(update_fields=["fingerprint"])
    for vocabulary in study.vocabularies.defer("content"):
        terms = load_vocabulary(vocabulary)
        vocabulary.fingerprint, vocabulary.size = terms.fingerprint, len(terms)
        vocabulary.save(update_fields=["fingerprint", "size"])
