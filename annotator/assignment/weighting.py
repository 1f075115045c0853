"""What is needed to weight a sample up to its corpus, and keeping that right when notes are deleted.

The weights describe the notes that were there at the last draw. Later notes are outside the sample until the next.
"""

from typing import Any, NamedTuple

from django.db.models import Count, F, QuerySet, Sum

from annotator.assignment.stratifying import SampleUnit, plan_of
from annotator.corpus.models import Document, Item
from annotator.studies.models import Study
from annotator.studies.versioning import record_design


class DrawnUnit(NamedTuple):
    """An item, note or patient in the sample. It takes part in an estimate once all its `items` are gold."""

    stratum: str
    documents: set[int]
    items: list[int]  # empty if the mentions are fixed and it has none, so that there is nothing to rate


def describe_strata(study: Study) -> list[dict[str, Any]]:
    """The strata, each with its weight: how many of its units each drawn one stands for, once all have gold."""
    strata = study.strata.order_by("pk").values("name", "population", "size")
    return [
        {**each, "weight": each["population"] / each["size"] if each["size"] and not study.sample_outdated else None}
        for each in strata
    ]


def drawn_units(study: Study) -> list[DrawnUnit]:
    """The sample's units. Pilot or imported gold outside them had no known chance of selection, so it has no weight."""
    strata = dict(study.strata.values_list("pk", "name"))
    keys = {SampleUnit.ITEM: "pk", SampleUnit.NOTE: "document__name", SampleUnit.PATIENT: "document__group"}
    rows = Item.objects.filter(stratum__in=list(strata)).order_by("pk")
    units: dict[object, DrawnUnit] = {}
    for row in rows.values("pk", "stratum", "document", "ratable", unit=F(keys[SampleUnit(plan_of(study).unit)])):
        unit = units.setdefault(row["unit"], DrawnUnit(strata[row["stratum"]], set(), []))
        unit.documents.add(row["document"])
        if row["ratable"]:
            unit.items.append(row["pk"])
    return list(units.values())


def leave_sample(study: Study, documents: QuerySet[Document]) -> None:
    """Take notes out of the strata's counts. Call just before deleting them, in the same transaction."""
    if study.sample_outdated:  # its counts are of patients who no longer exist
        return
    unit = plan_of(study).unit

    def units_lost(rows: QuerySet[Any], items: Count | Sum) -> int:
        gone = rows.filter(document__in=documents)
        if unit == SampleUnit.PATIENT:
            staying = rows.exclude(document__in=documents).values("document__group")
            return gone.exclude(document__group__in=staying).values("document__group").distinct().count()
        counted = items if unit == SampleUnit.ITEM else Count("document", distinct=True)
        return gone.aggregate(lost=counted)["lost"] or 0

    for stratum in study.strata.all():
        drawn = units_lost(stratum.items.all(), Count("pk"))
        # A sample from release 0.1 has no frame, so only its drawn items are known.
        stratum.population -= max(units_lost(stratum.frame.all(), Sum("units")), drawn)
        stratum.size -= drawn
        stratum.save(update_fields=["population", "size"])
    record_design(study)
