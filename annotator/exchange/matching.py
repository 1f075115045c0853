"""Matching a file's notes with those that the study already has."""

from collections import defaultdict
from dataclasses import dataclass

from annotator.corpus.storing import text_hash
from annotator.corpus.twins import KnownDocument, known_documents
from annotator.studies.models import Study
from assertion import Document


@dataclass
class NoteCounts:
    """A file's notes, each counted once however many raters labelled it."""

    new: int = 0
    known: int = 0
    clashing: int = 0  # their id is in the study with another text
    repeated: int = 0  # new ones whose text is in the study, or earlier in the file, under another id
    without_group: int = 0  # new ones that name no patient
    in_other_groups: int = 0  # known ones that the file gives to another patient than the study does


class NoteMatcher:
    def __init__(self, study: Study) -> None:
        self.group_by, self.counts = study.group_by, NoteCounts()
        self.known = known_documents(study)
        self.new: dict[str, tuple[str, int]] = {}  # by id, the group and the text's hash
        self._met: set[str] = set()
        self._new_texts: set[int] = set()
        self._real_ids: dict[str, str] = {}  # the study's id, for each id that a reader made up
        self._by_text: dict[int, list[KnownDocument]] = defaultdict(list)
        for document in self.known.values():
            self._by_text[document.text_hash].append(document)

    def match(self, record: Document) -> str | None:
        """Count the note, and return why it can't be taken, if so. A made-up id is replaced by the study's own."""
        text, group = text_hash(record.text), record.group(self.group_by)
        if record.id_made_up and record.id not in self.known:
            if record.id not in self._real_ids:
                self._real_ids[record.id] = self._same_note(record, text) or record.id
            record.id = self._real_ids[record.id]
        first, grouped = record.id not in self._met, self._has_group(group)
        self._met.add(record.id)
        if known := self.known.get(record.id):
            if known.text_hash != text:
                self.counts.clashing += first
                return "is in the study with a different text. A document's text never changes."
            self.counts.known += first
            self.counts.in_other_groups += first and grouped and group != known.group
        elif first:
            self.new[record.id] = group, text
            self.counts.new += 1
            self.counts.repeated += text in self._new_texts or text in self._by_text
            self.counts.without_group += not grouped
            self._new_texts.add(text)
        elif self.new[record.id][1] != text:
            return "occurs twice in the file, with different texts."
        return None

    def _has_group(self, group: str) -> bool:
        return group.startswith(f"{self.group_by}:")

    def _same_note(self, record: Document, text: int) -> str | None:
        """The id of a known note with the same text, unless it is another patient's.

        The known note's patient may be in any of the record's fields, in case another column was chosen this time.
        """
        twins = [each for each in self._by_text.get(text, ()) if each.name not in self._met]
        named = {f"{self.group_by}:{value}" for value in record.meta.values()}
        grouped = self._has_group(record.group(self.group_by))
        theirs = (each for each in twins if each.group in named)
        nobodys = (each for each in twins if not (grouped and self._has_group(each.group)))
        found = next(theirs, None) or next(nobodys, None)
        return found.name if found else None
