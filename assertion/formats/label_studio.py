"""Label Studio's JSON: a list of tasks. Exports fit the configuration in docs/examples/label-studio.xml."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.common import own_field
from assertion.formats.common.columns import choose_columns, require_columns
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import any_member, as_text, identifier, items, member, opening
from assertion.formats.common.labels import Label
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.raw_mentions import RawMention, first_code, offset
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import LABELS, fold
from assertion.records import Document
from assertion.schema import TYPE

ROLES = ("id", "text", "patient")
ADDRESS = re.compile(r"(/data/(upload|local-files)/|/storage-data/|(https?|s3|gs|azure-blob)://).*")


def read(reading: FileReading) -> Iterator[Document]:
    # Predictions are a program's work, so they never mix with people's.
    annotated = any(task.get("annotations") for entry in reading.entries for task in _tasks(entry))
    for entry in reading.entries:
        for number, task in enumerate(_tasks(entry), 1):
            _choose_columns(reading, task, entry.label)
            with reading.one_document(entry.label, within=f"task {number}"):
                yield from _read_task(reading, task, annotated, entry.label)


def _tasks(entry: SourceFile) -> Iterator[dict[str, Any]]:
    for task in items(entry, "item" if opening(entry).startswith("[") else ""):
        if not isinstance(task, dict) or not isinstance(task.get("data"), dict):
            raise InputError("a task has no “data”; export from Label Studio as JSON, not as JSON-MIN", entry.label)
        # "completions" is Label Studio's name for them before its version 1.0.
        yield {"annotations": task.get("completions")} | task


def _choose_columns(reading: FileReading, task: dict[str, Any], file: str) -> None:
    header = [name for name in task["data"] if name != own_field.KEY]
    if header != reading.header or not header:
        reading.header = header
        reading.columns = choose_columns(header, ROLES, reading.options.columns)
        if len(header) == 1 and not reading.options.columns:  # as after uploading a plain list of texts
            reading.columns = {"text": header[0]}
        require_columns(header, reading.columns, reading.options.columns, ROLES, file)


def _read_task(reading: FileReading, task: dict[str, Any], annotated: bool, file: str) -> Iterator[Document]:
    data, columns = dict(task["data"]), reading.columns
    own = own_field.unpack(data.pop(own_field.KEY, None))
    text = member(data, columns["text"], str, required=True)
    if not own and ADDRESS.fullmatch(text.strip()):
        raise InputError("the task holds a file's address, not its text; put the file's text in its place")
    id = data[columns["id"]] if "id" in columns else task.get("id") or None
    meta = {name: value for name, value in data.items() if name not in columns.values()}
    if "patient" in columns:
        meta["patient"] = data[columns["patient"]]
    made_up = id is None and "id" not in columns
    id = reading.made_up_id(text, meta) if made_up else identifier(id, "id")
    note = Document(id, text, own.get("meta", {}) | meta, file=file, id_made_up=made_up)
    # An export numbers the raters who marked mentions, and then those who only answered.
    exported = list(dict.fromkeys([*own.get("raters", []), *own_field.answers(own)]))

    latest: dict[str | None, Any] = {}
    if annotated:
        reading.summary.count(
            "Predictions, left out since the file has annotations", len(member(task, "predictions", list))
        )
    for work in member(task, "annotations" if annotated else "predictions", list):
        if any_member(work, "was_cancelled"):
            reading.summary.count("Tasks that a rater skipped, left out of that rater's work")
            continue
        rater = _rater(work, exported)
        if rater in latest:
            reading.summary.count("Earlier annotations of a task by the same rater, left out")
            work = max(work, latest[rater], key=lambda each: as_text(each.get("updated_at")))
        latest[rater] = work
    raws = [raw for rater, work in latest.items() for raw in _raw_mentions(work, rater, reading)]
    answers = {rater: list(_answers(work)) for rater, work in latest.items()}
    only_answered = exported[len(own.get("raters", [])) :]
    yield from reading.by_rater(note, raws, raters=[r for r in latest if r not in only_answered], answers=answers)


def _answers(work: dict[str, Any]) -> Iterator[Label]:
    """The choices that are about the whole note."""
    for result in member(work, "result", list):
        if "start" not in (value := member(result, "value", dict)):
            name = member(result, "from_name", str)
            yield from ((name, as_text(choice)) for choice in member(value, "choices", list))


def _rater(work: dict[str, Any], exported: list[str | None]) -> str | None:
    for number, rater in enumerate(exported, 1):
        if work.get("import_id") in (number, str(number)):  # Label Studio's name for the id that we gave
            return rater
    person = work.get("completed_by")
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    name = as_text(person).removesuffix(".0")
    return f"user-{name}" if name.isdigit() else name or as_text(work.get("model_version")) or None


def _raw_mentions(work: dict[str, Any], rater: str | None, reading: FileReading) -> Iterator[RawMention]:
    summary, attributes = reading.summary, {*LABELS, *map(fold, reading.options.schema.names)} - {"label"}
    regions: dict[str, list[dict[str, Any]]] = {}  # a region's results, one for each control, share its id
    for number, result in enumerate(member(work, "result", list)):
        member(result, "value", dict)
        regions.setdefault(as_text(result.get("id")) or f"#{number}", []).append(result)
    for results in regions.values():
        spanned = next((value for result in results if "start" in (value := member(result, "value", dict))), None)
        if spanned is None:
            others = sum("choices" not in member(result, "value", dict) for result in results)
            summary.count("Relations and labels of a whole note, left out", others)
            continue
        if "startOffset" in spanned:
            raise InputError("this project marks HTML or paragraphs, and only projects of plain text are read")
        labels: list[Label] = []
        code = None
        for result in results:
            value, name = member(result, "value", dict), member(result, "from_name", str)
            kind = name if fold(name) in attributes else TYPE
            labels += [(kind, as_text(label)) for label in member(value, "labels", list)]
            labels += [(name, as_text(choice)) for choice in member(value, "choices", list)]
            if name == "code" and isinstance(value.get("text"), list):
                code = first_code(map(as_text, value["text"]), summary)
            elif "labels" not in value and "choices" not in value:
                summary.count("Comments, ratings and other entries on a mention, left out")
        quote = spanned.get("text")
        span = offset(spanned["start"]), offset(spanned.get("end"))
        yield RawMention([span], quote if isinstance(quote, str) else None, labels, code, rater=rater)


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        stream.write(b"[")
        for number, group in enumerate(own_field.by_note(documents)):
            stream.write((b",\n" if number else b"\n") + orjson.dumps(_task(group, output.summary)))
        stream.write(b"\n]\n")


def _task(group: list[Document], summary: Summary) -> dict[str, Any]:
    note = group[0]
    marked = [document for document in group if document.mentions is not None]
    marked += [document for document in group if document.mentions is None and document.answers]
    named = sum(1 for document in marked if document.rater)
    summary.count("Annotations that Label Studio will show under whoever imports them, not under their rater", named)
    annotations = [
        {"id": number, "import_id": number, "ground_truth": False, "result": list(_results(document))}
        for number, document in enumerate(marked, 1)
    ]
    data = {"id": note.id, "text": note.text, own_field.KEY: own_field.pack(group, note.meta)}
    return {"data": data, "annotations": annotations}


def _results(document: Document) -> Iterator[dict[str, Any]]:
    for number, mention in enumerate(document.mentions or (), 1):
        span = {"start": mention.start, "end": mention.end, "text": document.text[mention.start : mention.end]}
        labels = mention.labels()
        controls = [("label", "labels", "labels", labels.pop(TYPE, "Mention"))]
        controls += [(name, "choices", "choices", value) for name, value in labels.items()]
        controls += [("code", "textarea", "text", mention.code)] if mention.code else []
        for name, kind, key, value in controls:
            yield {
                "id": f"m{number}",
                "from_name": name,
                "to_name": "text",
                "type": kind,
                "value": span | {key: [value]},
            }
    for name, answer in document.answers.items():
        yield {
            "id": f"q-{name}",
            "from_name": name,
            "to_name": "text",
            "type": "choices",
            "value": {"choices": [answer]},
        }
