"""Making a study, and changing its design."""

from collections.abc import Mapping
from contextlib import nullcontext
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.accounts.models import User
from annotator.adjudication.models import Decision
from annotator.assignment.checking import arranging
from annotator.assignment.models import UNSTARTED
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.jobs.models import ACTIVE
from annotator.jobs.running import JobOrResult, now_or_later
from annotator.studies.access import Access, Right, require_creator
from annotator.studies.creating import check_name, create_study
from annotator.studies.guidelines import save_guidelines, standard_text
from annotator.studies.models import Study
from annotator.studies.presets import preset_design
from annotator.studies.reshaping import apply_design
from annotator.studies.versioning import record_design
from assertion import STANDARD, InputError, Schema

CUTTING = {"unit", "mentions"}
SPLITTING = {"group_by", "seed"}
SHAPING = CUTTING | SPLITTING
SETTLING = {"gold_policy", "attributes", "merge_repeated_terms"}
SETTINGS = [
    "name",
    "unit",
    "mentions",
    "attributes",
    "gold_policy",
    "unaided_share",
    "merge_repeated_terms",
    "group_by",
    "seed",
]


def new_study(user: User, name: str, preset: str, **settings: Any) -> Access:
    require_creator(user)
    design = preset_design(preset) | _cleaned(settings, STANDARD)
    return create_study(user, name.strip(), **design)


def why_locked(study: Study) -> str | None:
    """Why the settings that shape items and splits can't change, or None while they can."""
    if study.tasks.exclude(UNSTARTED).exists() or Decision.objects.filter(item__study=study).exists():
        return "Items have been labelled, and that work rests on the items and splits as they are."
    holds = {
        "take back the assigned work": study.tasks.exists(),
        "drop the pilot": study.items.filter(pilot=True).exists(),
        "drop the sample": study.strata.exists(),
    }
    if undo := [step for step, needed in holds.items() if needed]:
        return f"Items have been drawn or assigned. To unlock these, {' and '.join(undo)} on the Assign page."
    return None


def change_design(access: Access, **settings: Any) -> JobOrResult:
    """Change any of SETTINGS. A `preset` first puts all but the name, grouping and seed as that preset has them."""
    study = access.require(Right.MANAGE).study
    preset = settings.pop("preset", None)
    wanted = (preset_design(preset) if preset is not None else {}) | _cleaned(settings, study.schema)
    changes = {name: value for name, value in wanted.items() if value != getattr(study, name)}
    # A job that was cut short left the items half made, so saving again finishes it.
    unfinished = study.reshaping and not study.jobs.filter(state__in=ACTIVE).exists()
    if not changes and not unfinished:
        return {"message": "Nothing has changed."}
    shaping = preset is not None or bool(changes.keys() & SHAPING)
    if shaping:
        _check_reshaping(study, changes)
    with arranging(access) if shaping else nullcontext(), transaction.atomic():
        if shaping and (reason := why_locked(study)):
            raise Conflict(f"The preset, items, mentions, grouping and seed are locked. {reason}")
        _store(access, changes)
        steps = {
            "recut": study.reshaping and (unfinished or bool(changes.keys() & CUTTING)),
            "regroup": study.reshaping and (unfinished or bool(changes.keys() & SPLITTING)),
            "settle": bool(changes.keys() & SETTLING) and study.outcomes.exists(),
            "redraw": "unaided_share" in changes and study.tasks.exists(),
        }
    if not any(steps.values()):
        return {"message": "The design is saved."}
    return now_or_later(access, "Applying the new design", apply_design, **steps)


def _cleaned(settings: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    cleaned = dict(settings)
    if unknown := cleaned.keys() - set(SETTINGS):
        raise InputError(f"A study has no setting named {min(unknown)!r}.")
    if "name" in cleaned:
        check_name(cleaned["name"])
    if not 0 <= cleaned.get("unaided_share", 0) <= 1:
        raise InputError("The unaided share lies from 0 to 1.")
    if not 0 <= cleaned.get("seed", 0) < 2**31:
        raise InputError(f"The seed lies from 0 to {2**31 - 1:,}.")
    if "attributes" in cleaned:
        if not cleaned["attributes"] or set(cleaned["attributes"]) - set(schema.names):
            raise InputError(f"Ask for one or more of: {', '.join(schema.names)}.")
        cleaned["attributes"] = [name for name in schema.names if name in cleaned["attributes"]]
    try:
        Study(**cleaned).clean_fields(exclude={field.name for field in Study._meta.fields} - cleaned.keys())
    except ValidationError as error:
        raise InputError(" ".join(f"{name}: {said[0]}" for name, said in error.message_dict.items())) from None
    return cleaned


def _check_reshaping(study: Study, changes: Mapping[str, Any]) -> None:
    if study.jobs.filter(state__in=ACTIVE).exists():
        raise Conflict("A job is at work on this study. Change its items or splits when that has finished.")
    field, documents = changes.get("group_by"), study.documents
    if field and documents.exists() and not documents.filter(meta__has_key=field).exists():
        known = sorted({key for meta in documents.values_list("meta", flat=True)[:500] for key in meta})
        raise InputError(f"No note has a field {field!r} to group by. Their fields: {', '.join(known) or 'none'}.")


def _store(access: Access, changes: Mapping[str, Any]) -> None:
    study, before = access.study, copy(access.study)
    for name, value in changes.items():
        setattr(study, name, value)
    Study.objects.filter(pk=study.pk).update(**changes)
    if changes.keys() & SHAPING and study.documents.exists():
        study.reshaping = True
        study.save(update_fields=["reshaping"])
    if changes:
        detail = "; ".join(f"{name} from {getattr(before, name)} to {value}" for name, value in changes.items())
        audit(access, "changed design", detail)
    # Guidelines that nobody has edited follow the design.
    stored = study.guidelines.order_by("-version").first()
    if stored and stored.text == standard_text(before):
        save_guidelines(access, standard_text(study))
    record_design(study, access.user)
