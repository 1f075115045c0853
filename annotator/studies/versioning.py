"""Keeping every version of a study's design, so that reports can say what held when the work was done."""

from typing import Any

from django.db import transaction
from django.db.models import Max

from annotator.accounts.models import User
from annotator.studies.models import Design, Study

STUDY_FIELDS = [
    "preset",
    "unit",
    "mentions",
    "attributes",
    "unasked_questions",
    "asks_concepts",
    "listed_concepts",
    "not_positive",
    "shown_fields",
    "gold_policy",
    "unaided_share",
    "merge_repeated_terms",
    "group_by",
    "seed",
    "sampling",
    "corrections",
    "scheme",
    "overlap",
    "raters_per_item",
]


def settings_of(study: Study) -> dict[str, Any]:
    """The design without its schema. It holds no database ids, so it is the same on any server."""
    run = ["name", "engine_version", "fingerprint", "vocabulary__name", "vocabulary__fingerprint"]
    return {
        **{name: getattr(study, name) for name in STUDY_FIELDS},
        "sample": list(study.strata.order_by("pk").values("name", "population", "size")),
        "pilot_items": study.items.filter(pilot=True).count(),
        "guidelines_version": study.guidelines.aggregate(latest=Max("version"))["latest"] or 1,
        "preannotator": study.runs.filter(suggests=True).values(*run).first(),
    }


@transaction.atomic
def record_design(study: Study, author: User | None = None) -> Design:
    """Add a version if the design has changed. Call inside the transaction that may have changed it."""
    stored = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    settings, design = settings_of(stored), stored.designs.filter(version=stored.design_version).first()
    if design is None or (design.schema, design.settings) != (stored.schema, settings):
        version = stored.design_version + 1
        design = stored.designs.create(version=version, schema=stored.schema, settings=settings, author=author)
        Study.objects.filter(pk=study.pk).update(design_version=version)
    study.design_version = design.version
    return design


def record_first_designs() -> None:
    """For the studies that release 0.1 made, which kept no versions."""
    for study in Study.objects.filter(design_version=0):
        record_design(study)
