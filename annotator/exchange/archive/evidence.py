"""Checking the evidence and stored report of an archive's release. Reports rely on their shapes without checking."""

from datetime import date
from itertools import chain, pairwise

from annotator.adjudication.evidence import BLANK, RatedNote, StudyRecord, Way
from annotator.adjudication.gathering import frozen_notes
from annotator.adjudication.models import EXCLUSION_REASONS, Outcome, Release
from annotator.adjudication.report_views import ReportView
from annotator.common.progress import no_progress
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Split
from annotator.corpus.spans import within
from annotator.exchange.archive.shapes import has_shape
from annotator.studies.access import Access
from assertion import DEFAULT_ALGORITHM, InputError
from assertion.exhibits import as_text

NAMED_IN_REPORTS = ("baseline", "negex", DEFAULT_ALGORITHM)


def has_sound_evidence(release: Release) -> bool:
    """Whether its record can be read, and fits its own schema, its notes and its gold."""
    if release.record is None:
        return not release.documents.exists()
    study, gold = release.study, []
    try:
        record = StudyRecord.from_json(release.record)
        if not (has_shape(record, StudyRecord) and _is_complete(record)):
            return False
        for batch in document_batches(study.documents.filter(pk__in=release.documents.values("document")), no_progress):
            for note in frozen_notes(Access(study), batch, release):
                if not (has_shape(note, RatedNote) and _fits_its_text(note) and _is_consistent(note, record)):
                    return False
                _check_labels(note, record)
                gold += [item.key for item in note.items if item.state == Outcome.State.GOLD]
    except (InputError, AttributeError, LookupError, TypeError, ValueError):
        return False
    return sorted(gold) == sorted(release.entries.values_list("item", flat=True))


def has_sound_views(release: Release) -> bool:
    """Whether the views of its report can be read and printed. Their figures are checked when they are opened."""
    try:
        for stored in release.views.values_list("content", flat=True).iterator(20):
            view = ReportView.from_json(stored)
            printed = [*map(as_text, view.exhibits), *view.notes, *(title for title, _ in view.chapters)]
            if not (has_shape(printed, list[str]) and isinstance(view.figures, dict)):
                return False
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return False
    return True


def _is_complete(record: StudyRecord) -> bool:
    scored = {name for name, system in record.systems.items() if system.listed}
    names = set(record.schema.names)
    return bool(names) and names.issuperset(record.design["attributes"]) and scored.issuperset(NAMED_IN_REPORTS)


def _fits_its_text(note: RatedNote) -> bool:
    bounds = [0, *(edge for item in note.items for edge in (item.start, item.end)), len(note.text)]
    tasks = [task for item in note.items for task in item.tasks]
    mentions = chain(
        *(task.mentions + (task.blind or []) for task in tasks),
        *(output.mentions + (output.found or []) for output in note.outputs.values()),
    )
    spans = chain(
        (mention.span for mention in mentions),
        *(task.rejected for task in tasks),
        *(item.rejected for item in note.items),
    )
    last = len(note.text) + max((len(output.unplaced) for output in note.outputs.values()), default=0)
    return all(a <= b for a, b in pairwise(bounds)) and all(0 <= start < end <= last for start, end in spans)


def _is_consistent(note: RatedNote, record: StudyRecord) -> bool:
    gold = [mention.span for mention in note.mentions]
    run_on_gold = (note.outputs[name] for name, system in record.systems.items() if not system.stored)
    return (
        note.split in Split.values
        and all([mention.span for mention in output.mentions] == gold for output in run_on_gold)
        and all(
            item.state in (*Outcome.State.values, BLANK, "")
            and within(item.mentions, item.start, item.end) == item.mentions
            and item.way in (*Way, "")
            and item.excluded_for in (*EXCLUSION_REASONS, "")
            and all(1 <= task.day <= date.max.toordinal() and task.seconds >= 0 for task in item.tasks)
            for item in note.items
        )
    )


def _check_labels(note: RatedNote, record: StudyRecord) -> None:
    """Labels and answers that the release's schema doesn't ask for are never read."""
    schema, tasks = record.schema, [task for item in note.items for task in item.tasks]
    outputs, asked = [note.outputs[name] for name in record.systems], {question.name for question in schema.questions}
    for answers in chain(
        (item.answers for item in note.items),
        (task.blind_answers for task in tasks),
        (output.answers for output in outputs),
    ):
        schema.check_answers({name: answers[name] for name in answers.keys() & asked})
    for mention in chain(note.mentions, *(task.blind or [] for task in tasks), *(each.mentions for each in outputs)):
        schema.check({name: value for name, value in mention.labels().items() if name in schema.values})
