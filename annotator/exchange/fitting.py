"""Fitting a study's design to a file that it is given."""

from dataclasses import replace
from typing import Any

from annotator.adjudication.models import Decision
from annotator.exchange.checking import Checker
from annotator.exchange.layers import LayerKind
from annotator.studies.models import Study
from assertion import STANDARD, InputError, Schema


def widened_design(study: Study, schema: Schema, group_by: str | None) -> dict[str, Any]:
    """The settings that must change for the study to have this schema's own attributes and questions, and grouping."""
    design: dict[str, Any] = {}
    if group_by and group_by != study.group_by:
        if study.documents.exists():
            raise InputError(
                f"This study's documents are grouped by {study.group_by!r}. `pertinent correct` can change that."
            )
        design["group_by"] = group_by
    have, given = _choices(study.schema), _choices(schema)
    for name in given.keys() & have.keys() - set(STANDARD.names):
        if set(given[name]) - set(have[name]):
            raise InputError(f"This study's {name} has other values than the schema file's. Add them on Design.")
    attributes = tuple(each for each in schema.attributes if each.name not in (*have, *STANDARD.names))
    questions = tuple(each for each in schema.questions if each.name not in have)
    if attributes or questions:
        design["schema"] = replace(
            study.schema, attributes=study.schema.attributes + attributes, questions=study.schema.questions + questions
        )
        design["attributes"] = [*study.attributes, *(each.name for each in attributes)]
    return design


def attributes_to_take(study: Study, checker: Checker, wanted: bool | None) -> list[str] | None:
    """The attributes to ask for from now on, or None if they stay: those asked now that the file has labels for."""
    if checker.layer.kind not in (LayerKind.RATER, LayerKind.GOLD) or not (checker.attributes or checker.answers_alone):
        return None
    if wanted is None:
        wanted = not checker.notes.known or (not checker.attributes and not _has_work(study))
    in_file = [name for name in study.schema.names if name in checker.attributes]
    taken = ([name for name in in_file if name in study.attributes] or in_file) if wanted else study.attributes
    if taken and checker.answers_alone:
        raise InputError(
            f"Notes with answers but no list of mentions: {checker.answers_alone:,}. This study asks for mentions too, "
            'and will not guess that they have none. Give each its "mentions", even if that is [].'
        )
    return None if taken == study.attributes else taken


def _choices(schema: Schema) -> dict[str, tuple[str, ...]]:
    return schema.values | {question.name: question.values for question in schema.questions}


def _has_work(study: Study) -> bool:
    return study.tasks.exists() or Decision.objects.filter(item__study=study).exists()
