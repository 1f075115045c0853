"""MedCATtrainer's JSON export. Only what a person confirmed is taken."""

from collections.abc import Iterator
from typing import Any

from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import any_member, as_text, identifier, items, member
from assertion.formats.common.raw_mentions import RawMention, offset
from assertion.formats.common.summary import Summary
from assertion.records import Document


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        for number, document in enumerate(items(entry, "projects.item.documents.item"), 1):
            with reading.one_document(entry.label, within=f"document {number}"):
                text = member(document, "text", str, required=True)
                note = Document(identifier(document.get("name") or document.get("id"), "name"), text, file=entry.label)
                annotations = member(document, "annotations", list)
                raws = [
                    _raw_mention(each, reading.summary) for each in annotations if _is_confirmed(each, reading.summary)
                ]
                raters = [_rater(each) for each in annotations if each.get("validated", True)]
                yield from reading.by_rater(note, raws, raters=raters)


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


def _raw_mention(annotation: dict[str, Any], summary: Summary) -> RawMention:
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
    return RawMention([span], member(annotation, "value", str), labels, code, rater=_rater(annotation))
