"""Each system's output on some notes. Our algorithms are run on the gold's spans, and their runs are stored."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction

from annotator.adjudication.evidence import BLANK, RatedNote, SystemOutput
from annotator.adjudication.models import Labelling, Outcome
from annotator.adjudication.systems import System, SystemKind, suggesting_run
from annotator.corpus.engines import labeler
from annotator.corpus.models import Document, Output
from annotator.corpus.spans import within
from annotator.studies.models import Study
from assertion import Labeler, Mention, __version__
from assertion.deriving import derive_labels


def add_outputs(study: Study, notes: Sequence[RatedNote], systems: Iterable[System], *, run_slow: bool) -> None:
    """Give live notes each system's output. Without `run_slow`, a slow system gives only its stored output.

    A SUGGESTED system needs the notes to have their tasks.
    """
    for system in systems:
        outputs = _stored(notes, system) if system.stored else _labelled(study, notes, system, run_slow)
        for note in notes:
            if note.key in outputs:
                output = note.outputs[system.name] = outputs[note.key]
                derive_labels(study.schema, output.mentions)
                derive_labels(study.schema, output.found or ())


def run_on_gold(engine: Labeler, notes: Sequence[RatedNote], *, finding: bool) -> list[SystemOutput]:
    """An algorithm's labels for each note's gold spans, and with `finding` the spans that it finds by itself."""
    spans = [[mention.span for mention in note.mentions] for note in notes]
    made = iter(engine.label_many([(note.text, some) for note, some in zip(notes, spans, strict=True) if some]))
    return [
        SystemOutput(next(made) if some else [], engine.vocabulary.find(note.text) if finding else None)
        for note, some in zip(notes, spans, strict=True)
    ]


def _labelled(study: Study, notes: Sequence[RatedNote], system: System, run_slow: bool) -> dict[int, SystemOutput]:
    def basis(note: RatedNote) -> str:
        spans = [mention.span for mention in note.mentions]
        parts = __version__, system.fingerprint, system.finds, system.vocabulary, spans
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    scored = Outcome.State.GOLD, BLANK
    bases = {note.key: basis(note) for note in notes if any(item.state in scored for item in note.items)}
    outputs = {note.key: SystemOutput([]) for note in notes if note.key not in bases}
    stored = Labelling.objects.filter(system=system.name, document__in=list(bases))
    for key, made_on, mentions, found in stored.values_list("document", "basis", "mentions", "found"):
        if made_on == bases[key]:
            outputs[key] = SystemOutput(mentions, found)
    if (lacking := [note for note in notes if note.key not in outputs]) and (run_slow or not system.slow):
        source = study.algorithms.defer("content").get(pk__in=system.sources) if system.sources else system.name
        run = suggesting_run(study)
        engine = labeler(source, run.vocabulary if run else None)
        made = run_on_gold(engine, lacking, finding=system.finds and not system.vocabulary)
        if system.vocabulary:  # the concepts are the study's own, so finding them is part of what is scored
            for output, found in zip(made, engine.label_many((note.text, None) for note in lacking), strict=True):
                output.found = found
        outputs |= {note.key: output for note, output in zip(lacking, made, strict=True)}
        with transaction.atomic():
            # A note may have been deleted meanwhile.
            kept = Document.objects.filter(pk__in=[note.key for note in lacking]).select_for_update(no_key=True)
            Labelling.objects.bulk_create(
                [
                    Labelling(
                        document_id=key,
                        system=system.name,
                        basis=bases[key],
                        mentions=outputs[key].mentions,
                        found=outputs[key].found,
                    )
                    for key in kept.order_by("pk").values_list("pk", flat=True)
                ],
                update_conflicts=True,
                unique_fields=["document", "system"],
                update_fields=["basis", "mentions", "found"],
            )
    return outputs


def _stored(notes: Sequence[RatedNote], system: System) -> dict[int, SystemOutput]:
    rows = Output.objects.filter(run__in=system.sources, document__in=[note.key for note in notes])
    if system.kind == SystemKind.SUGGESTED:
        by_note: dict[int, dict[int, list[Mention]]] = {note.key: {} for note in notes}
        for document, run, mentions in rows.values_list("document", "run", "mentions"):
            by_note[document][run] = mentions
        return {note.key: SystemOutput(_suggested(note, by_note[note.key])) for note in notes}
    given = {document: said for document, *said in rows.values_list("document", "mentions", "unplaced", "answers")}
    silent = {note.key: SystemOutput([], silent=True) for note in notes}
    return silent | {note.key: _imported(note, *given[note.key]) for note in notes if note.key in given}


def _imported(
    note: RatedNote, mentions: list[Mention], quotes: list[dict[str, Any]], answers: dict[str, str]
) -> SystemOutput:
    beyond = [
        Mention.labelled(at, at + 1, each["labels"], each["code"]) for at, each in enumerate(quotes, len(note.text))
    ]
    return SystemOutput([*mentions, *beyond], unplaced=[each["text"] for each in quotes], answers=answers)


def _suggested(note: RatedNote, runs: dict[int, list[Mention]]) -> list[Mention]:
    """The suggestions that raters saw. On an unaided item, those that the latest run would have shown."""
    mentions = []
    for item in note.items:
        shown = runs.keys() & {task.run for task in item.tasks}
        if shown or (item.unaided and runs):
            mentions += within(runs[max(shown or runs)], item.start, item.end)
    return mentions
