"""The summary that an import shows when it ends."""

from typing import Any

from annotator.common.wording import counted
from annotator.corpus.models import Import
from annotator.exchange.checking import Checker
from annotator.exchange.layers import LayerKind
from annotator.studies.models import Study
from assertion import formats
from assertion.formats.common.summary import first_few

KEEP = "Known documents that keep the study's"
TO_CORRECT = "To take the file's values, upload it again and choose “Correct their fields”, or use `pertinent correct`."


def half_done(entry: Import) -> str:
    return (
        f"{entry.done:,} of the file's {entry.total:,} records are in. "
        "Import it again to finish, or undo it (Notes tab, or `pertinent undo_import`)."
    )


def count_untaken(summary: formats.Summary, untaken: dict[str, set[str]], group_by: str) -> None:
    """Count the known notes whose fields differ in the file. `result` counts those that differ in `group_by`."""
    others = {field: names for field, names in untaken.items() if field != group_by}
    fields = ", ".join(first_few(sorted(others)))
    summary.count(f"{KEEP} {fields}, not the file's", len(set().union(*others.values())))


def result(
    study: Study, entry: Import, checker: Checker, summary: formats.Summary, *, took_attributes: bool
) -> dict[str, Any]:
    counts, layer, field = checker.notes.counts, checker.layer, study.group_by
    said = []
    if counts.new or layer.kind == LayerKind.NOTES:  # a file of labels is not expected to bring new notes
        said.append(f"Imported {counted(counts.new, 'new document')}.")
        if counts.known:
            said.append(f"The study already had {counts.known:,} of the file's documents.")
    if layer.kind == LayerKind.RUN:
        said.append(f"Stored the labels of the run {layer.name} for {counted(entry.labelled, 'document')}.")
    elif layer.kind == LayerKind.GOLD:
        said.append(f"{counted(entry.labelled, 'item')} became gold.")
    elif layer.kind == LayerKind.RATER:
        said.append(f"Added {counted(entry.labelled, 'finished task')}.")
    if summary.faults:
        said.append(f"Left out {counted(len(summary.faults), 'faulty record')}.")

    summary.count(f"{KEEP} {field}, not the file's", counts.in_other_groups)
    summary.count("New documents with the same text as another", counts.repeated)
    if field in checker.fields or any(each.group.startswith(f"{field}:") for each in checker.notes.known.values()):
        summary.count(f"New documents with no {field}, each of which is a group of its own", counts.without_group)
    summary.count("Documents on which the run's earlier output was replaced", entry.replaced)
    kept = [TO_CORRECT] * any(what.startswith(KEEP) for what in summary.counts)
    if layer.kind != LayerKind.NOTES:
        summary.count("Notes that nobody has labelled, taken as unrated", checker.unlabelled)
    return {
        "message": " ".join(said),
        "notes": _on_attributes(study, checker, took_attributes) + summary.notes + kept,
        "format": summary.format,
        "import": entry.pk,
        "new_documents": counts.new,
        "known_documents": counts.known,
        "labelled": entry.labelled,
        "in_other_groups": counts.in_other_groups,
        "left_out": len(summary.faults),
    }


def _on_attributes(study: Study, checker: Checker, taken: bool) -> list[str]:
    has_labels, kind = checker.attributes or checker.has_answers, checker.layer.kind
    if kind == LayerKind.NOTES:
        left_out = "The file's labels were left out. To take them, import it again and say whose they are."
        return [left_out] if has_labels else []
    if not has_labels:
        return ["No mention in the file has a label."]
    if taken:
        asked = ", ".join(study.attributes) or "its questions"
        return [f"The study now asks only for {asked}, as the file does. The Design page can change that."]
    notes = []
    if kind != LayerKind.RUN and (lacking := [name for name in study.attributes if name not in checker.attributes]):
        notes.append(
            f"The file has no {' or '.join(lacking)}, which an adjudicator would have to add to every mention. "
            "To stop asking for that, untick it on the Design page, or import again with --take-attributes."
        )
    if kind != LayerKind.RUN and (unasked := sorted(checker.attributes - set(study.attributes))):
        notes.append(f"The labels for {', '.join(unasked)} are kept, but count only once that is ticked on Design.")
    return notes
