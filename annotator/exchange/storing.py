"""The second pass of an import: writing checked records, a chunk to a transaction, so that raters go on saving."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from annotator.adjudication.importing import import_gold
from annotator.assignment.models import Task
from annotator.common.bulk import insert_rows
from annotator.corpus import storing
from annotator.corpus.coding import Recoder
from annotator.corpus.engines import labeler_of
from annotator.corpus.models import EarlierSpans, Import, ImportedLabels, Output
from annotator.corpus.runs import preannotator
from annotator.exchange.checking import changed_spans, fault
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.sharing import is_labelled, share_out
from annotator.rating.importing import import_judgments
from annotator.studies.access import Access
from annotator.studies.enrolling import ensure_rater
from assertion import Document, InputError
from assertion.concepts import Vocabulary

PROGRESS_FIELDS = ["done", "new_documents", "labelled", "replaced"]
OUTPUT_FIELDS = ["mentions", "has_mentions", "unplaced", "answers"]


class Storer:
    """Use it under the study's lock. It skips what is stored already, so an import that was cut short can run again."""

    def __init__(self, access: Access, entry: Import, new: set[str], parts: Mapping[str, str]) -> None:
        self.access, self.study, self.entry, self.parts = access, access.study, entry, parts
        self.layer, self.run = Layer.parse(entry.layer), preannotator(access.study)
        self.unstored = new  # the ids of the new notes that are not stored yet
        self.counts = Counter[str]()
        self.faults: list[InputError] = []
        # By field, the known notes that have another value in the file.
        self.untaken: dict[str, set[str]] = defaultdict(set)

    def store(self, records: Sequence[Document]) -> None:
        study, entry, spans_alone = self.study, self.entry, self.layer.kind == LayerKind.NOTES
        known = [record for record in records if record.id not in self.unstored]
        self._compare_metadata([record for record in known if record.meta])
        new = storing.prepare(study, self.run, self._new_notes(records), take_spans=spans_alone)
        changed = changed_spans(study, known) if spans_alone and known else {}
        respanned = storing.prepare(study, self.run, list(changed.values()), take_spans=True)
        vocabulary = None if spans_alone else labeler_of(self.run).vocabulary  # a large one takes a while to load
        with transaction.atomic():
            storing.store(study, self.run, new, self.parts, entry)
            if changed:
                self._store_spans(dict(zip(changed, respanned, strict=True)))
            elif vocabulary is not None and self.layer.kind == LayerKind.RUN:
                self._store_output(records)
            elif vocabulary is not None:
                self._store_labels(records, vocabulary)
            entry.done += len(records)
            entry.new_documents += len(new)
            entry.save(update_fields=PROGRESS_FIELDS)

    def _compare_metadata(self, records: Sequence[Document]) -> None:
        """Record which fields differ, without changing them. Values are compared as text: a table's "4" is JSON's 4."""
        documents = self.study.documents.filter(name__in=[record.id for record in records])
        stored = dict(documents.values_list("name", "meta"))
        for record in records:
            for field, value in record.meta.items():
                kept = stored.get(record.id, {}).get(field)
                if value not in (kept, None, "") and str(value) != str(kept):
                    self.untaken[field].add(record.id)

    def _new_notes(self, records: Sequence[Document]) -> list[Document]:
        """Each new note once, with all its raters' spans, so that it is not cut into sentences inside a mention."""
        notes: dict[str, Document] = {}
        for record in records:
            if record.id in self.unstored:
                first = notes.setdefault(record.id, record)
                if first is not record and record.mentions is not None:
                    spans = {mention.span: mention for mention in (*(first.mentions or ()), *record.mentions)}
                    notes[record.id] = replace(first, mentions=list(spans.values()))
        self.unstored -= notes.keys()
        return list(notes.values())

    def _store_spans(self, prepared: dict[int, storing.Prepared]) -> None:
        for key in storing.in_use(list(prepared)):
            self.faults.append(fault(prepared.pop(key).record, "came into use during the import, with its old spans."))
        earlier = self.study.documents.filter(pk__in=list(prepared)).values_list("pk", "spans")
        insert_rows(EarlierSpans, ["document_id", "spans"], earlier, from_import_id=self.entry.pk)
        storing.replace_spans(self.study, self.run, list(prepared.items()))
        self.counts["Known documents that were given the file's spans"] += len(prepared)

    def _store_labels(self, records: Sequence[Document], vocabulary: Vocabulary) -> None:
        for name, theirs in share_out(self.study, records, self.layer).items():
            self.faults += [fault(*misfit) for misfit in theirs.misfits]
            for item, mentions in theirs.mentions.items():
                vocabulary.add_codes(mentions, theirs.records[item].text)
            rater, assigned = None, {}
            if name:
                rater = ensure_rater(self.access, name, readmit=False)
                tasks = Task.objects.filter(rater=rater, item__in=list(theirs.mentions))
                assigned = dict(tasks.values_list("item", "position"))
                stored = import_judgments(self.study, rater, theirs.mentions, theirs.answers)
            else:
                stored = import_gold(self.access, theirs.mentions, theirs.answers)
            rows = [(item, rater and rater.pk, assigned.get(item)) for item in stored]
            insert_rows(ImportedLabels, ["item_id", "rater_id", "position"], rows, from_import_id=self.entry.pk)
            self.entry.labelled += len(stored)
            self.counts["Items left as they are, being labelled here already"] += len(theirs.mentions) - len(stored)

    def _store_output(self, records: Sequence[Document]) -> None:
        """Importing a run again replaces its output, since no person's work is lost by that."""
        run, _ = self.study.runs.get_or_create(name=self.layer.name, imported=True)
        said = {record.id: record for record in records if is_labelled(record)}
        keys = dict(self.study.documents.filter(name__in=list(said)).values_list("name", "pk"))
        outputs = run.outputs.filter(document__in=list(keys.values()))
        before = {key: row for key, *row in outputs.values_list("document", *OUTPUT_FIELDS)}
        rows, recoder = {}, Recoder(self.study)
        for name, record in said.items():
            earlier = before.get(keys[name])
            # A run's mentions and its answers may come in separate files.
            mentions, has_mentions, unplaced, answers = earlier or ([], False, [], {})
            if record.mentions is not None:
                mentions, has_mentions = [recoder.mention(each, record.text) for each in record.mentions], True
                unplaced = [{**q._asdict(), "code": recoder.code(q.code, q.text)} for q in record.unplaced]
            row: list[Any] = [mentions, has_mentions, unplaced, answers | record.answers]
            if row != earlier:
                rows[keys[name]] = row
        self.entry.replaced += outputs.filter(document__in=list(rows)).delete()[0]
        new = [(key, *row) for key, row in rows.items()]
        insert_rows(Output, ["document_id", *OUTPUT_FIELDS], new, run_id=run.pk, from_import_id=self.entry.pk)
        self.entry.labelled += len(said)
