"""Which tables hold a study's rows, worked out from the foreign keys. Archives and deletion both use this."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any, cast

from django.apps import apps
from django.db.models import Field, Model, QuerySet

from annotator.studies.models import Study

ModelClass = type[Model]


def links(model: ModelClass) -> "dict[Field[Any, Any], ModelClass]":
    """The model's foreign keys, each with the table that it points to."""
    return {field: cast(ModelClass, field.related_model) for field in model._meta.concrete_fields if field.is_relation}


@cache
def study_tables() -> dict[ModelClass, str]:
    """Every table of a study's rows, with the lookup to the study. A table comes after those that it points to."""
    targets = {
        model: set(links(model).values()) - {model}
        for model in apps.get_app_config("annotator").get_models(include_auto_created=True)
    }
    lookups: dict[ModelClass, str] = {Study: "pk"}
    for model in TopologicalSorter(targets).static_order():
        ways = [
            (link.null, lookups[target].count("__"), f"{link.name}__{lookups[target]}")
            for link, target in links(model).items()
            if target in lookups
        ]
        if ways:
            lookups[model] = min(ways)[2]
    return lookups


def rows_of(study: Study, model: ModelClass) -> QuerySet[Any]:
    return model._base_manager.filter(**{study_tables()[model]: study.pk})
