"""About how wide the intervals will be, for a sample of this study's own items."""

from collections.abc import Sequence
from typing import Any

from annotator.assignment.checking import check_overlap
from annotator.corpus.models import Item, Output
from annotator.studies.access import Access, Right
from assertion.stats.planning import expected_margins

DOCUMENTS_READ = 200
GROUPS_READ = 20_000
# The share of mentions that were absent in the 2001 paper's sentences with a negation phrase, and without.
ABSENT_BY_STRATUM = (0.54, 0.03)
LEAST_PREVALENCE = 0.02


def estimate(access: Access, sizes: Sequence[int], overlap: float) -> dict[str, Any]:
    """`sizes` is as for `draw_sample`. With none, every item is rated."""
    study = access.require(Right.MANAGE).study
    check_overlap(overlap)
    population = study.items.filter(ratable=True, pilot=False).count()
    items = min(sum(sizes), population) if sizes else population
    first = study.asked.attributes[0]
    attribute, label = first.name, next(value for value in first.values if value != first.default)
    mentions_per_item, items_per_group, prevalence = _corpus(access, attribute, label)
    if len(sizes) == 2 and attribute == "status" and items:
        prevalence = sum(size * share for size, share in zip(sizes, ABSENT_BY_STRATUM, strict=True)) / sum(sizes)
    margins = expected_margins(
        items,
        overlap,
        mentions_per_item=mentions_per_item,
        # An item's group-mates are each drawn with the same chance as it was.
        items_per_cluster=1 + max(items_per_group - 1, 0) * items / max(population, 1),
        prevalence=prevalence,
    )
    return {"items": items, "of_label": label, "prevalence": prevalence, **margins._asdict()}


def _corpus(access: Access, attribute: str, label: str) -> tuple[float, float, float]:
    """Mentions in an item, items in a group and the label's share, by the engine's reading of the first notes."""
    study = access.study
    rows = list(study.documents.order_by("pk").values_list("pk", "group")[:GROUPS_READ])
    documents = [pk for pk, _ in rows[:: max(len(rows) // DOCUMENTS_READ, 1)]]
    outputs = Output.objects.filter(run__in=study.runs.filter(suggests=True), document__in=documents)
    unaided = access.withheld(runs=True).values("item__document")
    found = dict(outputs.exclude(document__in=unaided).values_list("document", "mentions"))
    labels = [mention.get(attribute) for mentions in found.values() for mention in mentions]
    items = Item.objects.filter(document__in=list(found), ratable=True).count()
    if not (labels and items):
        return 1.0, 1.0, LEAST_PREVALENCE
    documents_per_group = len(rows) / len({group for _, group in rows})
    prevalence = max(labels.count(label) / len(labels), LEAST_PREVALENCE)
    return len(labels) / items, documents_per_group * items / len(found), min(prevalence, 1 - LEAST_PREVALENCE)
