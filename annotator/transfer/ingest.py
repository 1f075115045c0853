"""Bringing notes and labels into a study."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import transaction

import assertion
from annotator.adjudication.imports import import_gold
from annotator.common.bulk import chunks, insert_rows
from annotator.corpus import documents
from annotator.corpus.models import Output, Run
from annotator.corpus.runs import preannotator
from annotator.corpus.spans import in_order
from annotator.rating.imports import import_judgments
from annotator.studies import audit
from annotator.studies.access import Access, Right
from annotator.studies.jobs import Progress, no_progress
from annotator.studies.models import Study
from annotator.studies.raters import ensure_rater
from annotator.transfer import checks
from annotator.transfer.layers import Kind, Layer


@dataclass
class Counts:
    new_documents: int = 0
    known_documents: int = 0
    labelled: int = 0  # items that gained a rater's labels or gold; for a run, documents


def ingest(
    access: Access, read: Callable[[], Iterable[assertion.Document]], layer: Layer, progress: Progress = no_progress
) -> Counts:
    """Import and pre-annotate. `read` is called twice: once to check everything, and once to store it.

    So a refused file changes nothing, and yet the writing is in short transactions that let raters go on saving.
    What is there already is left alone, so an import that was cut short can simply be run again.
    """
    access.require(Right.MANAGE)
    total = checks.check_import(access, read(), layer, progress)
    run, counts, met = preannotator(access.study), Counts(), set[str]()
    for number, records in enumerate(chunks(map(_distinct_spans, read()), checks.CHUNK)):
        progress(number * checks.CHUNK, total)
        _store_chunk(access, run, records, layer, counts)
        met.update(record.id for record in records)
    counts.known_documents = len(met) - counts.new_documents
    audit.log(access, "imported", f"{layer}: {counts.new_documents} new documents, {counts.known_documents} known")
    return counts


def _distinct_spans(record: assertion.Document) -> assertion.Document:
    if record.mentions:
        record.mentions = in_order({mention.span: mention for mention in record.mentions}.values())
    return record


def _store_chunk(access: Access, run: Run, records: checks.Records, layer: Layer, counts: Counts) -> None:
    study, take_spans = access.study, layer.kind == Kind.NOTES
    by_name = {record.id: record for record in sorted(records, key=lambda record: record.mentions is not None)}
    named = study.documents.filter(name__in=list(by_name)).values_list("name", flat=True)
    known = set(named)
    unknown = [by_name[name] for name in dict.fromkeys(record.id for record in records) if name not in known]
    prepared = documents.prepare(study, run, unknown, take_spans=take_spans)

    with transaction.atomic():
        # One import at a time writes to a study; and raters may have saved since the first pass.
        Study.objects.select_for_update(no_key=True).only("pk").get(pk=study.pk)
        checks.check_against_study(access, records, layer)
        known = set(named.all())
        new = [each for each in prepared if each.record.id not in known]
        documents.store(study, run, new)
        counts.new_documents += len(new)
        if layer.kind == Kind.NOTES:
            if known:
                _replace_spans(access, run, [record for record in records if record.id in known])
        else:
            counts.labelled += _store_labels(access, records, layer)


def _replace_spans(access: Access, run: Run, records: checks.Records) -> None:
    for record, document in checks.changed_spans(access, records):
        [prepared] = documents.prepare(access.study, run, [record], take_spans=True)
        document.items.all().delete()
        document.outputs.filter(run__imported=False).delete()
        document.spans = prepared.given
        document.save(update_fields=["spans"])
        documents.store_items(access.study, run, [(document.pk, prepared)])


def _store_labels(access: Access, records: checks.Records, layer: Layer) -> int:
    def by_item(theirs: checks.Records) -> dict[int, list[assertion.Mention]]:
        return {item: share for item, (_, share) in checks.labels_by_item(access, theirs).items()}

    if layer.kind == Kind.GOLD:
        return import_gold(access, by_item(records))
    if layer.kind == Kind.RATER:
        return sum(
            import_judgments(access.study, ensure_rater(access, name), by_item(theirs))
            for name, theirs in checks.by_rater(records, layer).items()
        )

    # A run is nobody's work, so importing it again replaces it.
    run, _ = access.study.runs.get_or_create(name=layer.name, imported=True)
    labelled = {record.id: record.mentions for record in records if record.mentions is not None}
    ids = dict(access.study.documents.filter(name__in=list(labelled)).values_list("name", "pk"))
    run.outputs.filter(document__in=list(ids.values())).delete()
    insert_rows(Output, ["document_id", "mentions"], [(ids[name], labelled[name]) for name in ids], run_id=run.pk)
    return len(ids)
