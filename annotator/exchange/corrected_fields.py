"""Reading the fields that a corrected file gives the study's notes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from annotator.corpus.storing import text_hash
from annotator.exchange.checking import fault, unstorable
from annotator.exchange.importing import with_known_texts
from annotator.exchange.matching import NoteMatcher
from annotator.studies.designing import metadata_fields
from annotator.studies.models import Study
from assertion import Document, InputError, formats
from assertion.formats.common.faults import refusal
from assertion.formats.common.synonyms import COLUMNS, fold

Meta = dict[str, Any]
EMPTY = (None, "")


@dataclass
class CorrectedFields:
    by_note: dict[str, Meta] = field(default_factory=dict)  # by the study's id
    names: set[str] = field(default_factory=set)  # of the fields that any of those notes has in the file
    summary: formats.Summary = field(default_factory=formats.Summary)

    def changes(self, note: str, stored: Meta) -> Meta:
        """The new values, with None for a field that the file has for other notes and leaves empty for this one."""
        if (given := self.by_note.get(note)) is None:
            return {}
        # Values are compared as text, since a table gives "4" where JSON gives 4.
        return {name: given.get(name) for name in self.names if _as_text(given.get(name)) != _as_text(stored.get(name))}


def _as_text(value: Any) -> str:
    return "" if value in EMPTY else str(value)


def fields_reading(study: Study, reading: formats.ReadOptions) -> formats.ReadOptions:
    """For a file that need not hold the notes' texts, may list other notes too, and whose labels don't matter."""
    known = with_known_texts(study, reading).text_of
    assert known
    # In a study that is grouped by "mrn", a column of that name is that field, and must not be guessed to be "patient".
    is_own = study.group_by != "patient" and fold(study.group_by) in COLUMNS["patient"]
    return replace(
        reading,
        columns={"patient": ""} | reading.columns if is_own else reading.columns,
        text_of=lambda name: known(name) or "",
        fields_only=True,
        label_map={"*=*": "ignore"},
        schema=study.schema,
    )


def read_fields(study: Study, path: Path, format: str | None, reading: formats.ReadOptions) -> CorrectedFields:
    summary = formats.Summary()
    records = formats.read(path, format, replace(fields_reading(study, reading), skip_faulty=True), summary)
    found = match_fields(study, records, summary)
    if summary.faults and not reading.skip_faulty:
        raise refusal(summary.faults, can_skip=True)
    return found


def match_fields(study: Study, records: Iterable[Document], summary: formats.Summary) -> CorrectedFields:
    matcher, found = NoteMatcher(study), CorrectedFields(summary=summary)
    without_id: dict[int, dict[str, Meta]] = defaultdict(dict)  # by the text's hash, those that matched no note
    own = metadata_fields(study)
    spellings = {fold(name): name for name in own} | {name: name for name in own}  # "WARD" is the study's "ward"
    for record in records:
        given = {
            spellings.get(name) or spellings.get(fold(name), name): value
            for name, value in record.meta.items()
            if value not in EMPTY
        }
        if cause := unstorable(record) or matcher.match(record):
            summary.faults.append(fault(record, cause))
        elif record.id in matcher.known:
            found.by_note.setdefault(record.id, {}).update(given)
        elif record.id_made_up:
            without_id[text_hash(record.text)][record.id] = given

    # A note with no id is known by its text and patient. Where the patient is what was wrong, the text has to do.
    unmatched: dict[int, list[str]] = defaultdict(list)
    for note in matcher.known.values():
        if note.text_hash in without_id and note.name not in found.by_note:
            unmatched[note.text_hash].append(note.name)
    unknown = matcher.counts.new
    for text, names in unmatched.items():
        if len(names) == len(without_id[text]):
            found.by_note.update(zip(names, without_id[text].values(), strict=True))
            unknown -= len(names)

    if not found.by_note:
        raise refusal(summary.faults, can_skip=False) if summary.faults else _no_known_note()
    found.names = {name for given in found.by_note.values() for name in given}
    summary.count("Documents of the file that the study lacks, which are not added", unknown)
    summary.count("Documents that the file lacks, whose fields stay", len(matcher.known) - len(found.by_note))
    return found


def _no_known_note() -> InputError:
    return InputError("None of this file's notes is in the study. Check which column holds the note's id.")
