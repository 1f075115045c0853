"""Making a study, and changing its design."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.accounts.models import User
from annotator.adjudication.label_use import has_answer, has_label, unlabelled
from annotator.adjudication.models import Decision
from annotator.assignment.models import UNSTARTED
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.corpus.concept_list import listed_concepts, vocabulary_of
from annotator.corpus.crowding import check_crowding
from annotator.jobs.models import ACTIVE
from annotator.jobs.running import JobOrResult
from annotator.studies.access import Access, Right, require_creator
from annotator.studies.creating import check_name, create_study
from annotator.studies.guidelines import follow_design
from annotator.studies.models import Study
from annotator.studies.presets import preset_design, switched_design
from annotator.studies.reshaping import start_applying
from annotator.studies.schemas import check_schema, checked_exclusions, parts_of
from annotator.studies.steadying import CHANGING_ITEMS, DesignStep, schedule, study_lock
from annotator.studies.versioning import record_design
from assertion import InputError, Schema
from assertion.schema import Question

FOLLOWED_BY = {
    "unit": DesignStep.RECUT,
    "mentions": DesignStep.RECUT,
    "group_by": DesignStep.REGROUP,
    "seed": DesignStep.REGROUP,
    "gold_policy": DesignStep.SETTLE,
    "attributes": DesignStep.SETTLE,
    "schema": DesignStep.SETTLE,
    "unasked_questions": DesignStep.SETTLE,
    "asks_concepts": DesignStep.SETTLE,
    "unaided_share": DesignStep.REDRAW,
}
SHAPING = {name for name, step in FOLLOWED_BY.items() if step in CHANGING_ITEMS}
SETTINGS = [
    "name",
    "unit",
    "mentions",
    "schema",
    "attributes",
    "questions",
    "asks_concepts",
    "not_positive",
    "shown_fields",
    "gold_policy",
    "unaided_share",
    "merge_repeated_terms",
    "group_by",
    "seed",
]


def new_study(user: User, name: str, preset: str, **settings: Any) -> Access:
    require_creator(user)
    design = preset_design(preset)
    return create_study(user, name.strip(), **design | _cleaned(settings, Study(**design)))


def _has_work(study: Study) -> bool:
    return study.tasks.exclude(UNSTARTED).exists() or Decision.objects.filter(item__study=study).exists()


def metadata_fields(study: Study) -> list[str]:
    """The metadata fields of the first and the latest 250 notes."""
    metas = study.documents.values_list("meta", flat=True)
    return sorted({key for order in ("pk", "-pk") for meta in metas.order_by(order)[:250] for key in meta})


def why_locked(study: Study) -> str | None:
    """Why the settings that shape items and splits can't change, or None while they can."""
    if _has_work(study):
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
    """`store_design`, and then start what has to follow from it."""
    study = access.study
    changed = store_design(access, **settings)
    if not changed and not study.unapplied:
        return {"message": "Nothing has changed."}
    result = start_applying(access) if study.unapplied else {"message": "The design is saved."}
    if isinstance(result, dict) and changed & {"schema", "attributes", "unasked_questions", "asks_concepts"}:
        result["message"] = f"{result['message']} {unlabelled(study)}".strip()
    return result


def store_design(access: Access, **settings: Any) -> set[str]:
    """Change any of SETTINGS, and say which fields changed. A `preset` is applied before the other settings."""
    study = access.require(Right.MANAGE).study
    preset = settings.pop("preset", None)
    wanted = _cleaned((switched_design(study, preset) if preset is not None else {}) | settings, study, preset)
    if wanted.get("asks_concepts") and not study.asks_concepts:
        wanted["listed_concepts"] = listed_concepts(vocabulary_of(study))
    changes = {name: value for name, value in wanted.items() if value != getattr(study, name)}
    _check_against_work(study, changes)
    if "unit" in changes:
        check_crowding(study, changes["unit"], study.runs.filter(suggests=True).first(), vocabulary_of(study))
    if changes.keys() & SHAPING or (changes and preset is not None):
        with study_lock(study, wait=False) as free, transaction.atomic():
            _check_reshaping(study, changes, free)
            _store(access, changes)
    elif changes:
        _store(access, changes)
    return set(changes)


def _cleaned(settings: Mapping[str, Any], study: Study, preset: str | None = None) -> dict[str, Any]:
    """Validate the settings, and return them as fields of `Study`."""
    cleaned = dict(settings)
    if unknown := cleaned.keys() - {*SETTINGS, *(preset_design(preset) if preset else ())}:
        raise InputError(f"A study has no setting named {min(unknown)!r}.")
    if "name" in cleaned:
        check_name(cleaned["name"])
    if not 0 <= cleaned.get("unaided_share", 0) <= 1:
        raise InputError("The unaided share lies from 0 to 1.")
    if not 0 <= cleaned.get("seed", 0) < 2**31:
        raise InputError(f"The seed lies from 0 to {2**31 - 1:,}.")
    if cleaned.keys() & {"schema", "attributes", "questions", "not_positive"}:
        cleaned |= _labelling(cleaned, study)
        cleaned.pop("questions", None)
    may_be_empty = {"attributes", "unasked_questions", "not_positive", "shown_fields"}
    try:
        Study(**cleaned).clean_fields(exclude={f.name for f in Study._meta.fields} - (cleaned.keys() - may_be_empty))
    except ValidationError as error:
        raise InputError(" ".join(f"{name}: {said[0]}" for name, said in error.message_dict.items())) from None
    return cleaned


def _labelling(given: Mapping[str, Any], study: Study) -> dict[str, Any]:
    """The fields that name parts of the schema. By default new parts are asked for, and removed ones are dropped."""
    schema: Schema = given.get("schema", study.schema)
    check_schema(schema, study.schema)
    questions = [question.name for question in schema.questions]
    unasked = {*study.schema.names, *study.unasked_questions} - set(study.attributes)
    attributes = given.get("attributes", [name for name in schema.names if name not in unasked])
    asked = given.get("questions", [name for name in questions if name not in unasked])
    if not (attributes or asked) or set(attributes) - set(schema.names) or set(asked) - set(questions):
        raise InputError(f"Ask for one or more of: {', '.join(parts_of(schema))}.")
    still_there = {
        name: [value for value in values if value in schema.values.get(name, ())]
        for name, values in study.not_positive.items()
    }
    return {
        "attributes": [name for name in schema.names if name in attributes],
        "unasked_questions": [name for name in questions if name not in asked],
        "not_positive": checked_exclusions(given.get("not_positive", still_there), schema),
    }


def _check_against_work(study: Study, changes: Mapping[str, Any]) -> None:
    """Refuse what would change the meaning of work that is done, or name a field that no note has."""
    if bool(changes.get("attributes", study.attributes)) != bool(study.attributes) and _has_work(study):
        raise Conflict(
            "Once items are rated, a study can't change between marking mentions and asking questions alone: a note "
            "in which nobody looked for mentions would count as having none. Make a second study for that."
        )
    parts = parts_of(changes.get("schema", study.schema))
    for name, old in parts_of(study.schema).items():
        new, is_used = parts.get(name), has_answer if isinstance(old, Question) else has_label
        if new is None or type(new) is not type(old) or getattr(new, "text", "") != getattr(old, "text", ""):
            if is_used(study, name):
                raise Conflict(f"Work rests on “{name}”, so it can't be reworded or removed. You can stop asking it.")
        else:
            for value in old.values:
                if value not in new.values and is_used(study, name, value):
                    raise Conflict(f"Work rests on the value “{value}” of {name}, so it can't be renamed or removed.")
    for field in changes.get("shown_fields", ()):
        if field not in study.shown_fields:
            _check_field(study, field, "show")


def _check_field(study: Study, field: str, purpose: str) -> None:
    if study.documents.exists() and not study.documents.filter(meta__has_key=field).exists():
        known = ", ".join(metadata_fields(study)) or "none"
        raise InputError(f"No note has a field {field!r} to {purpose}. Their fields: {known}.")


def _check_reshaping(study: Study, changes: Mapping[str, Any], free: bool) -> None:
    if not free or study.jobs.filter(state__in=ACTIVE).exists():
        raise Conflict("A job is at work on this study. Change its items or splits when that has finished.")
    if reason := why_locked(study):
        way = " To group the notes otherwise, correct their fields (Notes tab, or `pertinent correct`)."
        raise Conflict(
            f"The preset, items, mentions, grouping and seed are locked. {reason}{way * ('group_by' in changes)}"
        )
    if "group_by" in changes:
        _check_field(study, changes["group_by"], "group by")


@transaction.atomic
def _store(access: Access, changes: Mapping[str, Any]) -> None:
    study, before = access.study, copy(access.study)
    for name, value in changes.items():
        setattr(study, name, value)
    Study.objects.filter(pk=study.pk).update(**changes)
    said = (f"{name} from {_brief(getattr(before, name))} to {_brief(value)}" for name, value in changes.items())
    audit(access, "changed design", "; ".join(said))
    if bool(study.questions) != bool(before.questions):
        _reconsider_empty_items(study)
    follow_design(access, before)
    record_design(study, access.user)
    if study.documents.exists():
        schedule(study, {FOLLOWED_BY[name] for name in changes.keys() & FOLLOWED_BY.keys()})


def _brief(value: object) -> object:
    return {name: list(part.values) for name, part in parts_of(value).items()} if isinstance(value, Schema) else value


def _reconsider_empty_items(study: Study) -> None:
    """An item with an empty list of fixed mentions is ratable only while the study asks a question."""
    if study.questions:
        study.items.filter(ratable=False).update(ratable=True)
    else:
        study.items.filter(spans=[], tasks=None, decisions=None, stratum=None, pilot=False).update(ratable=False)
