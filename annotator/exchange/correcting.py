"""Correcting the notes' patients and other fields in mid-study. Ratings, gold and releases stay as they are."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import transaction

import assertion
from annotator.adjudication.freezing import record_of
from annotator.adjudication.origins import split_settings
from annotator.assignment.models import StratumNote
from annotator.assignment.stratifying import SampleUnit, plan_of
from annotator.audit.recording import audit
from annotator.common.bulk import update_rows
from annotator.common.errors import Conflict
from annotator.common.progress import Progress, no_progress
from annotator.common.wording import counted
from annotator.corpus.models import Document, Split
from annotator.corpus.regrouping import has_tuned, parts_after
from annotator.corpus.twins import KnownDocument, known_documents
from annotator.exchange.corrected_fields import EMPTY, CorrectedFields, Meta, read_fields
from annotator.exchange.importing import steady
from annotator.exchange.uploading import find_upload, reading_of, refuse_if_busy
from annotator.jobs.files import Folder
from annotator.jobs.models import Job
from annotator.jobs.names import job_named, name_of_job
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from annotator.studies.designing import why_locked
from annotator.studies.models import Study
from annotator.studies.versioning import record_design
from assertion import InputError
from assertion.errors import printable

EXAMPLES = 10
MOST_NAMED = 20  # fields
SHOWN_CHARACTERS = 80


class Change(NamedTuple):
    note: str
    field: str
    old: str
    new: str


@dataclass
class Correction:
    """All that would change. Making one changes nothing."""

    group_by: str
    before: dict[str, KnownDocument]
    afresh: bool
    after: dict[str, KnownDocument] = field(default_factory=dict)
    metas: dict[str, Meta] = field(default_factory=dict)  # of the notes whose fields change
    changed: Counter[str] = field(default_factory=Counter)  # by field, the notes that get a new value
    emptied: Counter[str] = field(default_factory=Counter)  # and those that lose theirs
    examples: list[Change] = field(default_factory=list)
    sample_marks: dict[str, bool] = field(default_factory=dict)  # to be added to `Study.sampling`
    file_notes: list[str] = field(default_factory=list)

    @property
    def regrouped(self) -> int:
        return sum(note.group != self.before[name].group for name, note in self.after.items())

    def moved_to(self, part: Split) -> int:
        return sum(note.split == part != self.before[name].split for name, note in self.after.items())

    @property
    def touched(self) -> list[str]:
        return [name for name, note in self.after.items() if name in self.metas or note != self.before[name]]


def plan_correction(study: Study, fields: CorrectedFields, group_by: str = "", afresh: bool = False) -> Correction:
    """Give the notes these fields, and perhaps group them by another. For `afresh`, see `regrouping.parts_after`."""
    plan = Correction(group_by or study.group_by, known_documents(study), afresh, file_notes=fields.summary.notes)
    names = set[str]()
    for name, meta in study.documents.order_by("pk").values_list("name", "meta").iterator(5_000):
        if changes := fields.changes(name, meta):
            _count(plan, name, meta, changes)
            meta = plan.metas[name] = {
                key: value for key, value in (meta | changes).items() if value is not None or key not in changes
            }
        names.update(key for key, value in meta.items() if value not in EMPTY)
        if note := plan.before.get(name):  # during a preview, an import may be adding notes
            plan.after[name] = note._replace(group=assertion.Document(name, "", meta).group(plan.group_by))
    if plan.group_by != study.group_by and plan.group_by not in names:
        known = ", ".join(sorted(names)[:MOST_NAMED]) or "none"
        raise InputError(f"No note has a field {plan.group_by[:100]!r} to group by. Their fields: {known}.")

    if afresh or plan.regrouped:
        # While nothing rests on the split, the result is the same as if the right file had been imported at first.
        plan.afresh = afresh or not (why_locked(study) or has_tuned(study))
        parts = parts_after(study, plan.after.values(), afresh=plan.afresh)
        plan.after = {name: note._replace(split=parts[note.group]) for name, note in plan.after.items()}
    plan.sample_marks = _sample_marks(study, plan)
    return plan


def _count(plan: Correction, name: str, stored: Meta, changes: Meta) -> None:
    for key, new in sorted(changes.items()):
        (plan.emptied if new is None else plan.changed)[key] += 1
        # Each field's first change is shown, however many other changes come before it.
        if len(plan.examples) < EXAMPLES or (plan.changed[key] + plan.emptied[key] == 1 and len(plan.examples) < 50):
            values = ("" if value is None else str(value)[:SHOWN_CHARACTERS] for value in (stored.get(key), new))
            plan.examples.append(Change(name, key, *values))


def _sample_marks(study: Study, plan: Correction) -> dict[str, bool]:
    """A note's chance of being drawn was fixed at the draw, so only a sample of patients can lose its weights."""
    drawn, marks = plan_of(study), {}
    if drawn.unit == SampleUnit.PATIENT:
        frame = StratumNote.objects.filter(stratum__study=study).values_list("document__name", flat=True)
        pairs = {(plan.before[name].group, plan.after[name].group) for name in frame if name in plan.after}
        if not len(pairs) == len({old for old, _ in pairs}) == len({new for _, new in pairs}):
            marks["outdated"] = True
    if drawn.field in plan.changed + plan.emptied:
        marks["field_corrected"] = True
    return marks


def describe_correction(plan: Correction) -> dict[str, Any]:
    """The same words serve before the correction and after it."""
    unit, sides = plan.group_by, (plan.before.values(), plan.after.values())
    groups = [len({note.group for note in side}) for side in sides]
    tested = [sum(note.split == Split.TEST for note in side) for side in sides]
    notes = [f"Documents with a new {name}: {size:,}." for name, size in plan.changed.most_common(MOST_NAMED)]
    notes += [
        f"Documents that lose their {name}, since the file leaves it empty: {size:,}."
        for name, size in plan.emptied.most_common(MOST_NAMED)
    ]
    if plan.regrouped:
        notes.append(f"The number of {unit} groups goes from {groups[0]:,} to {groups[1]:,}.")
    if moved := plan.moved_to(Split.DEVELOPMENT):
        notes.append(f"Documents that move to the development part, so that no {unit} is in both parts: {moved:,}.")
    if moved := plan.moved_to(Split.TEST):
        notes.append(f"Documents that move to the test part, having been used for no tuning here: {moved:,}.")
    if tested[0] != tested[1]:
        notes.append(f"The test part goes from {tested[0]:,} to {tested[1]:,} of the {len(plan.after):,} documents.")
    if tested[1] < tested[0] * 0.75 and not plan.afresh:
        notes.append("To refill the test part, now or later, split afresh (in the command, --split-afresh).")
    if "outdated" in plan.sample_marks:
        notes.append(
            "The sample drew patients who are now merged or divided, so reports give no weighted estimates until you "
            "draw it again (Assign page, or `pertinent sample`). With the same sizes, it takes most unchanged patients "
            "again."
        )
    elif "field_corrected" in plan.sample_marks:
        notes.append("The sample keeps the strata in which it was drawn, so its weights still hold.")
    return {
        "documents": len(plan.touched),
        "groups_before": groups[0],
        "groups_after": groups[1],
        "test_part_before": tested[0],
        "test_part_after": tested[1],
        "sample_outdated": "outdated" in plan.sample_marks,
        "notes": [*map(printable, notes), *plan.file_notes],
    }


def preview_correction(
    access: Access, fields: CorrectedFields, group_by: str = "", afresh: bool = False
) -> dict[str, Any]:
    plan = plan_correction(access.require(Right.MANAGE).study, fields, group_by, afresh)
    audit(access, "previewed correction", ", ".join(dict.fromkeys(change.note for change in plan.examples)))
    return describe_correction(plan) | {"examples": [change._asdict() for change in plan.examples]}


def correct_fields(
    access: Access, fields: CorrectedFields, group_by: str = "", afresh: bool = False, progress: Progress = no_progress
) -> dict[str, Any]:
    """One transaction stores it all, so that a kill can't leave a patient in both parts."""
    with steady(access, progress):
        plan = plan_correction(access.study, fields, group_by, afresh)
        result = describe_correction(plan)
        if not result["documents"] and plan.group_by == access.study.group_by:
            return result | {"message": "The study has these fields already, so nothing has changed."}
        # A release of 0.1 takes its notes' fields and parts from the study when it is first read.
        for release in access.study.releases.filter(withdrawn_at=None):
            record_of(release, progress)
        _store(access, plan)
    return result | {"message": f"Corrected {counted(result['documents'], 'document')}. All ratings and gold stay."}


@transaction.atomic
def _store(access: Access, plan: Correction) -> None:
    study, to_test = access.study, plan.moved_to(Split.TEST)
    running = study.jobs.filter(state=Job.State.RUNNING).exclude(name=name_of_job(correction_job)).first()
    if to_test and running:
        raise Conflict(f"“{running}” is running, and may be reading the development part. Try again when it has ended.")
    keys = dict(study.documents.values_list("name", "pk"))
    places = {name: (plan.after[name].group, plan.after[name].split, keys[name]) for name in plan.touched}
    update_rows(Document, ["meta", "group", "split"], [(meta, *places.pop(name)) for name, meta in plan.metas.items()])
    update_rows(Document, ["group", "split"], places.values())

    counts = {
        "notes": len(plan.metas),
        "regrouped": plan.regrouped,
        "to_development": plan.moved_to(Split.DEVELOPMENT),
        "to_test": to_test,
    }
    said = [f"{what}: {size}" for what, size in counts.items()]
    said += [f"fields: {', '.join(sorted(plan.changed + plan.emptied)[:MOST_NAMED]) or 'none'}"]
    audit(access, "corrected fields", "; ".join([*said, f"group_by from {study.group_by} to {plan.group_by}"]))

    earlier_split = split_settings(study)
    facts = {"after_rating": study.outcomes.exists(), "outdated_sample": "outdated" in plan.sample_marks}
    study.group_by, study.sampling = plan.group_by, study.sampling | plan.sample_marks
    study.corrections = [*study.corrections, counts | facts]
    study.save(update_fields=["group_by", "sampling", "corrections"])
    record_design(study, access.user)
    # The test part still holds nothing that these were made from, so they must not be marked as from another split.
    for algorithm in study.algorithms.defer("content"):
        if algorithm.details.get("split") == earlier_split != split_settings(study):
            algorithm.details["split"] = split_settings(study)
            algorithm.save(update_fields=["details"])


def fields_of(access: Access, upload: Folder | None) -> CorrectedFields:
    if upload is None:
        return CorrectedFields()
    reading = reading_of(access, upload)
    return read_fields(access.study, upload.content, reading.format, reading.options)


@transaction.atomic
def start_correcting(access: Access, upload: Folder | None, group_by: str = "", afresh: bool = False) -> Job:
    if upload:
        refuse_if_busy(upload)
    arguments: dict[str, Any] = {"group_by": group_by, "afresh": afresh} | ({"token": upload.token} if upload else {})
    return start_job(access.require(Right.MANAGE), "Correcting the notes' fields", correction_job, **arguments)


@job_named("correct-fields")
def correction_job(access: Access, progress: Progress, group_by: str, afresh: bool, token: str = "") -> dict[str, Any]:
    upload = find_upload(access, token) if token else None
    if upload and (result := upload.recall("result")):
        return dict(result)
    result = correct_fields(access, fields_of(access, upload), group_by, afresh, progress)
    return upload.finish(result) if upload else result
