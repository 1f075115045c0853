"""eHOST projects: corpus/NAME.txt, with its annotations in saved/NAME.txt.knowtator.xml."""

import re
from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.folders import NoteNamer
from assertion.formats.common.offsets import UTF_16
from assertion.formats.common.raw_mentions import UNRATED, RawMention, offset
from assertion.formats.common.summary import Summary
from assertion.formats.common.xml_items import elements
from assertion.records import Document

SAVED = ".knowtator.xml"
OWN_FOLDER = re.compile(r"(?<![^/])(corpus|saved)/(?=[^/]*$)", re.IGNORECASE)


def read(reading: FileReading) -> Iterator[Document]:
    if reading.source.single:
        raise InputError("give the eHOST project's folder, which holds “corpus” and “saved”", reading.source.name)
    notes = [entry for entry in reading.entries if entry.suffix == ".txt"]
    notes = [entry for entry in notes if OWN_FOLDER.search(entry.name)] or notes
    saved = {}
    for entry in reading.entries:
        if "/adjudication/" in f"/{entry.name.lower()}":
            reading.summary.count("Files of eHOST's own adjudication, left out")
        elif entry.name.lower().endswith(SAVED):
            saved[OWN_FOLDER.sub("", entry.name[: -len(SAVED)])] = entry
    if orphans := saved.keys() - {OWN_FOLDER.sub("", entry.name) for entry in notes}:
        raise InputError("its note is not in the project's “corpus” folder", saved[min(orphans)].label)
    folders = NoteNamer(reading, notes, read_text)
    for entry in folders.in_order(notes):
        with reading.one_document(entry.label):
            note = folders.note(entry, read_text(entry), OWN_FOLDER.sub("", entry.stem))
            annotations = saved.get(OWN_FOLDER.sub("", entry.name))
            if not annotations:
                yield note
                continue
            note.file = annotations.label
            roots = elements(annotations, "annotations", "annotations")
            raws = [raw for root in roots for raw in _raw_mentions(root, note, reading.summary)]
            reading.summary.count(UNRATED, not raws)
            yield from reading.by_rater(note, raws, UTF_16, has_bom=entry.has_bom)  # Java counts in UTF-16


def _raw_mentions(root: Any, note: Document, summary: Summary) -> Iterator[RawMention]:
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
        # If each rater has a project, the folder names the rater, since eHOST gives everyone the same name by default.
        rater = note.rater or (annotation.findtext("annotator") or "").strip() or None
        yield RawMention(spans, quote, labels, None, annotation.sourceline, rater)


def _get(element: Any, child: str, attribute: str) -> str:
    found = element.find(child)
    return "" if found is None else str(found.get(attribute, ""))
