"""eHOST projects: corpus/NAME.txt, with its annotations in saved/NAME.txt.knowtator.xml."""

import re
from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats.decoding import read_text
from assertion.formats.folders import Folders
from assertion.formats.job import Job, place
from assertion.formats.marks import Mark, offset
from assertion.formats.offsets import UTF_16
from assertion.formats.summary import Summary
from assertion.formats.xml_items import elements
from assertion.records import Document

SAVED = ".knowtator.xml"
OWN_FOLDER = re.compile(r"(?<![^/])(corpus|saved)/(?=[^/]*$)", re.IGNORECASE)


def read(job: Job) -> Iterator[Document]:
    if job.source.single:
        raise InputError("give the eHOST project's folder, which holds “corpus” and “saved”", job.source.name)
    notes = [entry for entry in job.entries if entry.suffix == ".txt"]
    notes = [entry for entry in notes if OWN_FOLDER.search(entry.name)] or notes
    saved = {}
    for entry in job.entries:
        if "/adjudication/" in f"/{entry.name.lower()}":
            job.summary.count("Files of eHOST's own adjudication, left out")
        elif entry.name.lower().endswith(SAVED):
            saved[OWN_FOLDER.sub("", entry.name[: -len(SAVED)])] = entry
    if orphans := saved.keys() - {OWN_FOLDER.sub("", entry.name) for entry in notes}:
        raise InputError("its note is not in the project's “corpus” folder", saved[min(orphans)].label)
    folders = Folders(job, notes, read_text)
    for entry in folders.in_order(notes):
        note = folders.note(entry, read_text(entry), OWN_FOLDER.sub("", entry.stem))
        annotations = saved.get(OWN_FOLDER.sub("", entry.name))
        if not annotations:
            yield note
            continue
        note.file = annotations.label
        marks = [
            mark
            for root in elements(annotations, "annotations", "annotations")
            for mark in _marks(root, note, job.summary)
        ]
        # Java counts in UTF-16.
        yield from job.by_rater(note, marks, UTF_16, [] if marks else [note.rater])


def _marks(root: Any, note: Document, summary: Summary) -> Iterator[Mark]:
    classes = {element.get("id"): element for element in root.iterfind("classMention")}
    slots = {
        element.get("id"): (_get(element, "mentionSlot", "id"), _get(element, "stringSlotMentionValue", "value"))
        for element in root.iterfind("stringSlotMention")
    }
    summary.count("Relations, left out", len(root.findall("complexSlotMention")))
    for annotation in root.iterfind("annotation"):
        with place(note.file, annotation.sourceline):
            spans = [(offset(span.get("start")), offset(span.get("end"))) for span in annotation.iterfind("span")]
            about = classes.get(_get(annotation, "mention", "id"))
            if about is None:
                raise InputError("this annotation has no classMention")
        labels = [("type", _get(about, "mentionClass", "id"))]
        labels += [slots[slot.get("id")] for slot in about.iterfind("hasSlotMention") if slot.get("id") in slots]
        quote = annotation.findtext("spannedText") or ""
        quote = quote.replace(" ... ", " ") if len(spans) > 1 else quote
        # Where each rater has a project, its folder names them: eHOST gives everyone the same name until it is set.
        rater = note.rater or (annotation.findtext("annotator") or "").strip() or None
        yield Mark(spans, quote, labels, None, annotation.sourceline, rater)


def _get(element: Any, child: str, attribute: str) -> str:
    found = element.find(child)
    return "" if found is None else str(found.get(attribute, ""))
