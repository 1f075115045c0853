"""Importing a file of any format, and saying what came of it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.exchange import ingesting
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.access import Access, command_access, slug_for
from annotator.studies.creating import check_name, create_study
from annotator.studies.models import Study
from assertion import InputError, formats


def import_file(
    access: Access, path: Path, format: str | None, options: formats.ReadOptions, layer: Layer, progress: Progress
) -> dict[str, Any]:
    """Returns the counts, a `message`, and `notes` on what was changed or left out."""
    summary = formats.Summary()
    with ingesting.check(access, formats.read(path, format, options, summary), layer, progress) as checked:
        return _store(access, checked, summary, progress)


def import_into_named_study(
    name: str,
    path: Path,
    format: str | None,
    options: formats.ReadOptions,
    layer: Layer,
    progress: Progress,
    group_by: str | None = None,
) -> dict[str, Any]:
    """For the command line, where a study that is new is made, but only once the file has passed."""
    new = not Study.objects.filter(slug=slug_for(name)).exists()
    # No row has the key 0, so the file is checked against a study with nothing in it.
    access = Access(Study(pk=0, slug=check_name(name))) if new else command_access(name)
    study, summary = access.study, formats.Summary()
    if group_by and group_by != study.group_by and study.documents.exists():
        raise InputError(f"This study's documents are grouped by {study.group_by!r}. Change that on its Design page.")
    with ingesting.check(access, formats.read(path, format, options, summary), layer, progress) as checked:
        regroup = bool(group_by) and group_by != study.group_by
        if regroup and group_by not in checked.fields:
            fields = ", ".join(sorted(checked.fields)[:20]) or "none"
            raise InputError(f"No document has a field {group_by!r} to group by. Their fields: {fields}.", str(path))
        if new:
            access = create_study(None, name, group_by=group_by or study.group_by)
        elif group_by and regroup:
            study.group_by = group_by
            study.save(update_fields=["group_by"])
        return _store(access, checked, summary, progress)


def _store(access: Access, checked: ingesting.Checked, summary: formats.Summary, progress: Progress) -> dict[str, Any]:
    layer = checked.layer
    counts = ingesting.store(access, checked, progress)
    message = f"Imported {counted(counts.new_documents, 'new document')}."
    if counts.known_documents:
        message += f" The study had {counts.known_documents:,} of the file's already."
    notes = summary.notes
    if layer.kind == LayerKind.RUN:
        message += f" The run {layer.name} has labels on {counted(counts.labelled, 'document')} from it."
    elif layer.kind == LayerKind.GOLD:
        message += f" {counted(counts.labelled, 'item')} became gold."
    elif layer.kind == LayerKind.RATER:
        message += f" Added {counted(counts.labelled, 'finished task')}."
    if counts.in_other_groups:
        field = access.study.group_by
        notes.append(f"Known documents that keep the study's {field}, not the file's: {counts.in_other_groups:,}.")
    if layer.kind == LayerKind.NOTES and checked.has_labels:
        notes.append("The file's labels were left out. To take them, import it again and say whose they are.")
    elif layer.kind != LayerKind.NOTES and not checked.has_labels:
        notes.append("No mention in the file has a status, temporality or experiencer.")
    return {"message": message, "notes": notes, "format": summary.format, **asdict(counts)}
