"""UIMA XMI as INCEpTION writes it: single files, or a project with annotation/DOCUMENT/USER and curation/."""

import io
import re
from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import DAMAGE, open_zip
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.folders import NoteNamer
from assertion.formats.common.json_items import items, member
from assertion.formats.common.offsets import UTF_16
from assertion.formats.common.raw_mentions import UNRATED, RawMention, offset, split_codes
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.xml_items import whole_xml
from assertion.records import Document
from assertion.schema import TYPE

PARTS = ["annotation", "curation"]
IN_PROJECT = re.compile(r"(?:(?:.*/)?(annotation|curation)/([^/]+)|([^/]+\.txt))/([^/]+)\.(?:xmi|zip)")
NOT_PEOPLE = ("INITIAL_CAS", "CURATION_USER")
CAS, XMI_ID = "{http:///uima/cas.ecore}", "{http://www.omg.org/XMI}id"
# The layers that the tool itself fills, and that say nothing about the note.
STRUCTURE = {"Token", "Sentence", "DocumentMetaData", "DocumentAnnotation", "CASMetadata", "TagsetDescription"}
NEEDS_XMI = "it holds no XMI files; export the project again, with “UIMA CAS XMI” as its format"


def read(reading: FileReading) -> Iterator[Document]:
    project = [(match, entry) for entry in reading.entries if (match := IN_PROJECT.fullmatch(entry.name))]
    if project:
        yield from _read_project(reading, project)
        return
    entries = [entry for entry in reading.entries if entry.suffix == ".xmi" or reading.source.single]
    if not entries:
        raise InputError(NEEDS_XMI, reading.source.name)
    folders = NoteNamer(reading, entries, lambda entry: _Cas(entry).text)
    for entry in folders.in_order(entries):
        with reading.one_document(entry.label):
            cas = _Cas(entry)
            # A single exported document's file is named after its rater. The note's own name is inside the file.
            name = (cas.title if len(entries) == 1 else "") or entry.stem
            note, raws = folders.note(entry, cas.text, name.removesuffix(".txt")), cas.annotations(reading.summary)
            reading.summary.count(UNRATED, not raws)
            yield reading.marked(note, raws, UTF_16) if raws else note


def _read_project(reading: FileReading, files: list[tuple[re.Match[str], SourceFile]]) -> Iterator[Document]:
    """Read either the raters' work or the curated gold, never both: a curator is not an independent rater."""
    summary, states = reading.summary, dict(_states(reading))
    reading.sheets = [part for part in PARTS if any((match[1] or PARTS[0]) == part for match, _ in files)]
    part = (reading.options.sheet or reading.sheets[0]).lower()
    if part not in reading.sheets:
        raise InputError(f"the project has no “{part}”, only {' and '.join(reading.sheets)}", reading.source.name)
    by_note: dict[str, dict[str, SourceFile]] = {}
    for match, entry in files:
        if (match[1] or PARTS[0]) == part:
            by_note.setdefault(match[2] or match[3], {})[match[4]] = entry
        elif match[4] != "INITIAL_CAS":
            summary.count(f"Files under “{match[1]}”, left out; to read them, choose that as the sheet (--sheet)")
    for name, entries in by_note.items():
        people = {user: entry for user, entry in entries.items() if user not in NOT_PEOPLE}
        for user, entry in (people or entries).items():
            with reading.one_document(entry.label):
                cas, state = _Cas(entry), states.get((name, user))
                note = Document(name.removesuffix(".txt"), cas.text, file=entry.label)
                note.rater = user if user in people else None
                raws = cas.annotations(summary)
                if user == "INITIAL_CAS":
                    summary.count("Annotations that came with a note that nobody has opened, left out", len(raws))
                elif state not in (None, "FINISHED"):
                    summary.count("Notes that a rater has not marked as finished, left out of that rater's work")
                elif raws or state or part == "curation":
                    reading.marked(note, raws, UTF_16)
                else:
                    summary.count(UNRATED)
                yield note


def _states(reading: FileReading) -> Iterator[tuple[tuple[str, str], str]]:
    """How far each rater has come with each document."""
    for entry in reading.entries:
        if re.fullmatch(r"(.*/)?exportedproject[^/]*\.json", entry.name):
            for work in items(entry, "annotation_documents.item"):
                with place(entry.label):
                    yield (member(work, "name", str), member(work, "user", str)), member(work, "state", str)


class _Cas:
    """One rater's copy of a note. XMI names its own layers and features, so TypeSystem.xml is not needed."""

    def __init__(self, entry: SourceFile) -> None:
        self.root = whole_xml(_unpacked(entry) if entry.suffix == ".zip" else entry.read(), entry.label)
        sofas = [sofa for sofa in self.root.iterfind(CAS + "Sofa") if sofa.get("sofaString") is not None]
        if not sofas:
            raise InputError("this is not UIMA XMI with a note's text in it", entry.label)
        sofa = next((each for each in sofas if each.get("sofaID") == "_InitialView"), sofas[0])
        self.text: str = sofa.get("sofaString")
        self.sofa = sofa.get(XMI_ID)
        about = self.root.find("{*}DocumentMetaData")
        self.title: str = "" if about is None else about.get("documentTitle", "")

    def annotations(self, summary: Summary) -> list[RawMention]:
        # A deleted annotation can stay in the file, though no view lists it.
        views = (view for view in self.root.iterfind(CAS + "View") if view.get("sofa") == self.sofa)
        members = {id for view in views for id in view.get("members", "").split()}
        raws = []
        for element in self.root:
            package, _, layer = element.tag.rpartition("}")
            if element.get(XMI_ID) not in members or element.get("end") is None or layer in STRUCTURE:
                continue
            if "Governor" in element.attrib:
                summary.count("Relations, left out")
            elif "dkpro" in package and layer != "NamedEntity":
                summary.count(f"Annotations of the built-in layer {layer[:60]}, left out")
            else:
                raws.append(_raw_mention(element, layer, summary))
        return sorted(raws, key=lambda raw: raw.spans[0])


def _raw_mention(element: Any, layer: str, summary: Summary) -> RawMention:
    features = [(name, value) for name, value in element.items() if name not in (XMI_ID, "sofa", "begin", "end")]
    features += [(child.tag, child.text or "") for child in element]  # of a feature that can have several values
    labels, code = split_codes(features, summary)
    with place(None, element.sourceline):
        span = offset(element.get("begin", 0)), offset(element.get("end"))
    return RawMention([span], None, [(TYPE, layer), *labels], code, element.sourceline)


def _unpacked(entry: SourceFile) -> bytes:
    """The XMI file itself. In a project, each one is zipped together with its type system."""
    archive = open_zip(io.BytesIO(entry.read()), entry.label, limits.RECORD_BYTES)
    if not (names := [name for name in archive.namelist() if name.endswith(".xmi")]):
        raise InputError(NEEDS_XMI, entry.label)
    try:
        return archive.read(names[0])
    except DAMAGE:
        raise InputError("the zip is damaged here", entry.label) from None
