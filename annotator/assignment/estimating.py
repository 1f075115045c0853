"""Before a sample is drawn: its strata, and about how wide its intervals will be."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from annotator.assignment.checking import check_overlap
from annotator.assignment.sampling import sizes_for
from annotator.assignment.stratifying import (
    BY_RESULT,
    SamplePlan,
    SampleUnit,
    StratifyBy,
    check_plan,
    run_named,
    stratify,
    vocabulary_for,
)
from annotator.corpus.models import Item, Output
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion.stats.planning import expected_margins, expected_sample

DOCUMENTS_READ = 200
GROUPS_READ = 20_000
CONCEPTS_OFFERED = 200
# The share of mentions that were absent in the 2001 paper's sentences with a negation phrase, and without.
ABSENT_BY_STRATUM = (0.54, 0.03)
LEAST_PREVALENCE = 0.02
USUAL_PREVALENCE = 0.25


def strata_of(access: Access, plan: SamplePlan) -> dict[str, int]:
    """How many units each stratum has to draw from, for a checked plan."""
    return {name: len(units) for name, units in stratify(access.require(Right.MANAGE).study, plan).items()}


def estimate(
    access: Access,
    sizes: Sequence[int],
    overlap: float,
    plan: SamplePlan | None = None,
    populations: Sequence[int] = (),
) -> dict[str, Any]:
    """`sizes` and `plan` are as for `draw_sample`. With no sizes, every item is rated.

    Give the strata's `populations` if they are known, to save counting them again.
    """
    study = access.require(Right.MANAGE).study
    check_overlap(overlap)
    plan = check_plan(study, plan, sizes)
    population = study.items.filter(ratable=True, pilot=False).count()
    items = min(sum(sizes), population) if sizes else population
    worth, for_concept = 1.0, None
    if any(sizes) and (plan.unit != SampleUnit.ITEM or len(sizes) == 1):
        populations = populations or list(strata_of(access, plan).values())
        sizes = list(map(min, sizes_for(populations, sizes), populations))
        items = round(population * sum(sizes) / max(sum(populations), 1))
        worth = _worth(populations, sizes) if plan.unit != SampleUnit.ITEM else 1.0
        if plan.by == StratifyBy.CONCEPT and len(populations) >= len(BY_RESULT):
            sample = expected_sample(populations, sizes)
            for_concept = {name: sample.measure(name).to_json() for name in ("ppv", "sensitivity", "prevalence")}

    if study.asked.attributes:
        first = study.asked.attributes[0]
        attribute, label = first.name, next(value for value in first.values if value != first.default)
        mentions_per_item, items_per_group, prevalence = _corpus(access, attribute, label)
    else:  # questions alone: an answer counts as a mention does, and no engine says how common each one is
        attribute, label = "", study.schema.questions[0].values[0]
        mentions_per_item, items_per_group, prevalence = 1.0, 1.0, USUAL_PREVALENCE
    if plan.by == StratifyBy.NEGATION and len(sizes) == 2 and attribute == "status" and items:
        prevalence = sum(size * share for size, share in zip(sizes, ABSENT_BY_STRATUM, strict=True)) / sum(sizes)
    # Unless whole patients are drawn, each of a patient's other items is in the sample with the usual chance.
    mates_drawn = 1 if plan.unit == SampleUnit.PATIENT else items / max(population, 1)
    corpus = {
        "mentions_per_item": mentions_per_item,
        "items_per_cluster": 1 + max(items_per_group - 1, 0) * mates_drawn,
        "prevalence": prevalence,
    }
    weighted = expected_margins(round(items * worth), overlap, **corpus)
    margins = expected_margins(items, overlap, **corpus)._replace(
        sensitivity=weighted.sensitivity, specificity=weighted.specificity
    )
    return {"items": items, "of_label": label, "prevalence": prevalence, "concept": for_concept, **margins._asdict()}


def _worth(populations: Sequence[int], sizes: Sequence[int]) -> float:
    """Kish's effective size of a sample with unequal weights, as a share of its real size."""
    squares = sum(population**2 / size for population, size in zip(populations, sizes, strict=True) if size)
    return sum(populations) ** 2 / squares / sum(sizes) if squares else 0


def _some_documents(study: Study) -> list[tuple[int, str]]:
    """The keys and groups of the first documents."""
    return list(study.documents.order_by("pk").values_list("pk", "group")[:GROUPS_READ])


def _spread(rows: Sequence[tuple[int, str]], count: int) -> list[int]:
    return [pk for pk, _ in rows[:: max(len(rows) // count, 1)]]


def _corpus(access: Access, attribute: str, label: str) -> tuple[float, float, float]:
    """Mentions in an item, items in a group and the label's share, by the engine's reading of the first notes."""
    study = access.study
    rows = _some_documents(study)
    outputs = Output.objects.filter(
        run__in=study.runs.filter(suggests=True), document__in=_spread(rows, DOCUMENTS_READ)
    )
    unaided = access.withheld(runs=True).values("item__document")
    found = dict(outputs.exclude(document__in=unaided).values_list("document", "mentions"))
    labels = [mention.get(attribute) for mentions in found.values() for mention in mentions]
    items = Item.objects.filter(document__in=list(found), ratable=True).count()
    if not (labels and items):
        return 1.0, 1.0, LEAST_PREVALENCE
    documents_per_group = len(rows) / len({group for _, group in rows})
    prevalence = max(labels.count(label) / len(labels), LEAST_PREVALENCE)
    return len(labels) / items, documents_per_group * items / len(found), min(prevalence, 1 - LEAST_PREVALENCE)


def common_concepts(access: Access, run_name: str) -> dict[str, str]:
    """The codes that a run gives most often in some of the notes, each with its name in the vocabulary."""
    study = access.require(Right.MANAGE).study
    run = run_named(study, run_name)
    outputs = run.outputs.filter(document__in=_spread(_some_documents(study), DOCUMENTS_READ))
    counts = Counter(each.code for mentions in outputs.values_list("mentions", flat=True) for each in mentions)
    names = vocabulary_for(study, run).concepts
    return {code: names.get(code, "") for code, _ in counts.most_common(CONCEPTS_OFFERED) if code}


def common_fields(access: Access) -> list[str]:
    """The names in the metadata of some of the notes."""
    study = access.require(Right.MANAGE).study
    documents = study.documents.filter(pk__in=_spread(_some_documents(study), DOCUMENTS_READ))
    return sorted({name for meta in documents.values_list("meta", flat=True) for name in meta} - {study.group_by})
