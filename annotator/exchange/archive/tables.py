"""What an archive holds. Every table of a study is named in one of these lists, and its columns follow from its model.

An archive must open in every later release. A column that it lacks takes the field's default, so adding a field or a
table needs nothing here but the table's name; renaming or reshaping one needs a new VERSION, and code to read
the old one.
"""

from typing import Any

from django.db.models import Field

from annotator.studies.ownership import ModelClass, study_tables

FORMAT = "pertinent-study"
VERSION = 2  # version 1 had a mention's three labels by position, and a flag for the steps of a design left to apply
MANIFEST = "manifest.json"

ARCHIVED = {
    "study",
    "membership",
    "design",
    "guidelines",
    "event",
    "import",
    "importedlabels",
    "earlierspans",
    "document",
    "stratum",
    "stratumnote",
    "item",
    "vocabulary",
    "algorithm",
    "run",
    "output",
    "task",
    "judgment",
    "questionjudgment",
    "exposure",
    "decision",
    "outcome",
    "release",
    "releaseitem",
    "releasedocument",
    "releaseview",
    "sharedfield",
    "algorithmchoice",
    "draft",
    "experiment",
    "qualifyingtask",
    "feedback",
    "feedbackseen",
    "reply",
    "goldcheck",
    "finding",
}
TRANSIENT = {"labelling", "job", "invitation"}  # of use on this server alone
RECOMPUTED = {"document.text_hash"}  # columns that are worked out again, so that an archive can't misstate them


def name_of(model: ModelClass) -> str:
    return str(model._meta.model_name)


def archived_tables() -> list[ModelClass]:
    return [model for model in study_tables() if name_of(model) in ARCHIVED]


def columns(model: ModelClass) -> "dict[str, Field[Any, Any]]":
    return {
        field.name: field for field in model._meta.concrete_fields if f"{name_of(model)}.{field.name}" not in RECOMPUTED
    }
