"""MedCATtrainer's JSON export. Only what a person confirmed is taken."""

from collections.abc import Iterator
from typing import Any

from assertion.formats.job import Job, place
from assertion.formats.json_items import any_member, as_text, identifier, items, member
from assertion.formats.marks import Mark, offset
from assertion.formats.summary import Summary
from assertion.records import Document


def read(job: Job) -> Iterator[Document]:
    for entry in job.entries:
        for number, document in enumerate(items(entry, "projects.item.documents.item"), 1):
            with place(entry.label, within=f"document {number}"):
                text = member(document, "text", str, required=True)
                note = Document(identifier(document.get("name") or document.get("id"), "name"), text, file=entry.label)
                annotations = member(document, "annotations", list)
                marks = [_mark(each, job.summary) for each in annotations if _is_confirmed(each, job.summary)]
                raters = [_rater(each) for each in annotations if each.get("validated", True)]
                found = list(job.by_rater(note, marks, raters=raters))
            yield from found


def _rater(annotation: Any) -> str | None:
    return as_text(any_member(annotation, "user")) or None


def _is_confirmed(annotation: Any, summary: Summary) -> bool:
    if any_member(annotation, "validated") is False:
        summary.count("Suggestions that nobody checked, left out")
        return False
    accepted = annotation.get("correct", True) or annotation.get("alternative") or annotation.get("manually_created")
    if not accepted or any(annotation.get(flag) for flag in ("deleted", "killed", "irrelevant")):
        summary.count("Suggestions that the rater rejected, left out")
        return False
    return True


def _mark(annotation: dict[str, Any], summary: Summary) -> Mark:
    tasks = annotation.get("meta_anns")  # a list in some versions, an object by name in others
    listed: list[Any] = list(tasks.values()) if isinstance(tasks, dict) else member(annotation, "meta_anns", list)
    labels = []
    for task in listed:
        if any_member(task, "validated") is False:
            summary.count("Labels that nobody checked, left out")
        else:
            labels.append((member(task, "name", str, required=True), as_text(task.get("value"))))
    span = offset(annotation.get("start")), offset(annotation.get("end"))
    code = as_text(annotation.get("cui"))
    return Mark([span], member(annotation, "value", str), labels, code, rater=_rater(annotation))
