"""Serving first the items that a model is least certain of, since their gold improves it most."""

from collections import defaultdict
from typing import Any

from django.db.models import Q

from annotator.adjudication.fairness import ORDERING_JOB
from annotator.assignment.models import Task
from annotator.common.bulk import chunks
from annotator.common.progress import Progress
from annotator.corpus.batching import document_batches
from annotator.corpus.concept_list import vocabulary_of
from annotator.corpus.engines import labeler
from annotator.corpus.models import Algorithm, Item, Split
from annotator.corpus.runs import label_documents
from annotator.corpus.spans import deal
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.studies.access import Access
from annotator.workbench.starting import start_once
from annotator.workbench.versioning import version
from assertion import InputError, learning

UNSTARTED = Q(state=Task.State.OPEN, version=0, served_at=None)


def start_ordering(access: Access, model: Algorithm) -> Job:
    if model.kind != Algorithm.Kind.MODEL:
        raise InputError("Only a model says how certain it is. Train one first.")
    return start_once(access, f"{ORDERING_JOB} {model}", order_tasks, key=model.pk)


@job_named("order-tasks")
def order_tasks(access: Access, progress: Progress, key: int) -> dict[str, Any]:
    """Reorder each rater's unstarted tasks in the development part. The test part and the pilot keep their places."""
    tasks = access.study.tasks.filter(UNSTARTED, item__pilot=False, item__document__split=Split.DEVELOPMENT)
    engine, certainty = labeler(version(access, key), vocabulary_of(access.study)), {}
    for batch in document_batches(access.study.documents.filter(pk__in=tasks.values("item__document")), progress):
        documents, items = list(batch), defaultdict(list)
        for item in Item.objects.filter(document__in=documents).only("document", "start", "end").order_by("start"):
            items[item.document_id].append(item)
        labelled = label_documents(engine, documents)
        for document in documents:
            shares, _ = deal(labelled[document.pk], [(item.start, item.end) for item in items[document.pk]])
            for item, share in zip(items[document.pk], shares, strict=True):
                certainty[item.pk] = learning.certainty(share)

    queues = defaultdict(list)
    for task in tasks.order_by("position", "pk").values_list("pk", "item", "rater", "position", named=True):
        if task.item in certainty:  # it may have been assigned meanwhile
            queues[task.rater].append(task)
    moves = [
        Task(pk=task.pk, position=place.position)
        for queue in queues.values()
        for place, task in zip(queue, sorted(queue, key=lambda task: certainty[task.item]), strict=True)
        if task.position != place.position
    ]
    for chunk in chunks(moves, 100):
        Task.objects.filter(UNSTARTED).bulk_update(chunk, ["position"])
    if not queues:
        return {"message": "The development part has no unstarted tasks to order.", "tasks": 0}
    count = sum(map(len, queues.values()))
    return {
        "message": f"{count:,} unstarted tasks of the development part now come least certain first.",
        "tasks": count,
    }
