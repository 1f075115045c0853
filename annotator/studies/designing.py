"""Making a study, and changing its design."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.accounts.models import User
from annotator.adjudication.models import Decision
from annotator.assignment.models import UNSTARTED
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.jobs.models import ACTIVE
from annotator.jobs.running import JobOrResult
from annotator.studies.access import Access, Right, require_creator
from annotator.studies.creating import check_name, create_study
from annotator.studies.guidelines import save_guidelines, standard_text
from annotator.studies.models import Study
from annotator.studies.presets import preset_design
from annotator.studies.reshaping import start_applying
from annotator.studies.steadying import CHANGING_ITEMS, DesignStep, schedule, study_lock
from annotator.studies.versioning import record_design
from assertion import STANDARD, InputError, Schema

FOLLOWED_BY = {
    "unit": DesignStep.RECUT,
    "mentions": DesignStep.RECUT,
    "group_by": DesignStep.REGROUP,
    "seed": DesignStep.REGROUP,
    "gold_policy": DesignStep.SETTLE,
    "attributes": DesignStep.SETTLE,
    "schema": DesignStep.SETTLE,
    "unaided_share": DesignStep.REDRAW,
}
SHAPING = {name for name, step in FOLLOWED_BY.items() if step in CHANGING_ITEMS}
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
    if not changes and not study.unapplied:
        return {"message": "Nothing has changed."}
    if changes.keys() & SHAPING or (changes and preset is not None):
        with study_lock(study, wait=False) as free, transaction.atomic():
            _check_reshaping(study, changes, free)
            _store(access, changes)
    elif changes:
        _store(access, changes)
    return start_applying(access) if study.unapplied else {"message": "The design is saved."}


def _cleaned(settings: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    cleaned = dict(settings)
    if unknown := cleaned.keys() - {*SETTINGS, "schema"}:
        raise InputError(f"A study has no setting named {min(unknown)!r}.")
    if "name" in cleaned:
        check_name(cleaned["name"])
    if not 0 <= cleaned.get("unaided_share", 0) <= 1:
        raise InputError("The unaided share lies from 0 to 1.")
    if not 0 <= cleaned.get("seed", 0) < 2**31:
        raise InputError(f"The seed lies from 0 to {2**31 - 1:,}.")
    if "attributes" in cleaned:
        schema = cleaned.get("schema", schema)
        if not (cleaned["attributes"] or schema.questions) or set(cleaned["attributes"]) - set(schema.names):
            raise InputError(f"Ask for one or more of: {', '.join(schema.names)}.")
        cleaned["attributes"] = [name for name in schema.names if name in cleaned["attributes"]]
    try:
        Study(**cleaned).clean_fields(
            exclude={field.name for field in Study._meta.fields} - (cleaned.keys() - {"attributes"})
        )
    except ValidationError as error:
        raise InputError(" ".join(f"{name}: {said[0]}" for name, said in error.message_dict.items())) from None
    return cleaned


def _check_reshaping(study: Study, changes: Mapping[str, Any], free: bool) -> None:
    if not free or study.jobs.filter(state__in=ACTIVE).exists():
        raise Conflict("A job is at work on this study. Change its items or splits when that has finished.")
    if reason := why_locked(study):
        raise Conflict(f"The preset, items, mentions, grouping and seed are locked. {reason}")
    field, documents = changes.get("group_by"), study.documents
    if field and documents.exists() and not documents.filter(meta__has_key=field).exists():
        known = sorted({key for meta in documents.values_list("meta", flat=True)[:500] for key in meta})
        raise InputError(f"No note has a field {field!r} to group by. Their fields: {', '.join(known) or 'none'}.")


@transaction.atomic
def _store(access: Access, changes: Mapping[str, Any]) -> None:
    study, before = access.study, copy(access.study)
    for name, value in changes.items():
        setattr(study, name, value)
    Study.objects.filter(pk=study.pk).update(**changes)
    detail = "; ".join(f"{name} from {getattr(before, name)} to {value}" for name, value in changes.items())
    audit(access, "changed design", detail)
    # Guidelines that nobody has edited follow the design.
    stored = study.guidelines.order_by("-version").first()
    if stored and stored.text == standard_text(before):
        save_guidelines(access, standard_text(study))
    record_design(study, access.user)
    if study.documents.exists():
        schedule(study, {FOLLOWED_BY[name] for name in changes.keys() & FOLLOWED_BY.keys()})
