"""Keeping the evidence's tables in Django's cache, a block of notes at a time.

Reading 100,000 judgments and every algorithm's output takes several seconds, and a save changes only one block.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum, Value

from annotator.adjudication.evidence import RatedNote, StudyRecord
from annotator.adjudication.gathering import (
    add_layout,
    add_rejections,
    add_tasks,
    add_unrated,
    drawn_blank,
    frozen_notes,
    live_notes,
)
from annotator.adjudication.labelling import add_outputs
from annotator.adjudication.models import Release
from annotator.adjudication.systems import System
from annotator.common.progress import Progress
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document, Output, Split
from annotator.reports.forgetting import BLOCK, block_key
from annotator.reports.tabulating import ITEM_COLUMNS, Arrays, join, table_of, tabulate
from annotator.studies.access import Access
from annotator.studies.models import Study
from annotator.studies.steadying import require_steady
from assertion import __version__


def read_notes(
    access: Access, documents: QuerySet[Document], release: Release | None, systems: Sequence[System], *, run_slow: bool
) -> list[RatedNote]:
    if release:
        return frozen_notes(access, documents, release)
    add_unrated(notes := live_notes(access, documents))
    notes = [note for note in notes if note.items]
    add_tasks(access.study, notes)
    add_rejections(access.study, notes)
    add_layout(access.study, notes)
    add_outputs(access.study, notes, systems, run_slow=run_slow)
    return notes


def read_tables(
    study: Study,
    release: Release | None,
    record: StudyRecord,
    systems: Sequence[System],
    progress: Progress,
    *,
    run_slow: bool,
) -> Arrays:
    """The tables of all items, since readers share the cache. `Evidence` then hides what each has yet to rate."""
    needed = {table_of(system) for system in systems if run_slow or not system.slow}
    states = _frozen_states(release) if release else _live_states(study, systems)
    blocks = [tabulate(record, [], systems)]
    for done, block in enumerate(sorted(states)):
        key = block_key(study, release.pk if release else None, block)
        state = repr((__version__, ITEM_COLUMNS, record.schema, record.design["not_positive"], states[block]))
        cached_state, tables = cache.get(key, (None, {}))
        if cached_state != state or not needed <= tables.keys():
            documents = study.documents.filter(pk__range=(block * BLOCK, (block + 1) * BLOCK - 1))
            parts = blocks[:1]
            for batch in document_batches(documents, lambda *_, done=done: progress(done, len(states))):
                notes = read_notes(Access(study), batch, release, systems, run_slow=run_slow)
                parts.append(tabulate(record, notes, systems))
            tables = join(parts)
            cache.set(key, (state, tables))
            # If a note was deleted meanwhile, its words must not stay in the cache.
            if documents.filter(pk__in=tables["notes"]["key"].tolist()).count() < len(tables["notes"]["key"]):
                cache.delete(key)
        blocks.append(tables)
    return join(blocks)


def _frozen_states(release: Release) -> dict[int, Any]:
    blocks = release.documents.values_list(F("document") / BLOCK, flat=True).distinct()
    return dict.fromkeys(blocks, (release.digest, release.created_at, release.record))


def _live_states(study: Study, systems: Sequence[System]) -> dict[int, Any]:
    """For each block that has rated items, sums that change whenever its tables would."""
    require_steady(study)
    states: dict[int, list[Any]] = defaultdict(lambda: [study.group_by, study.corrections, study.unit, study.compared])

    def add(rows: QuerySet[Any], document: str, *sums: Any) -> None:
        by_block = rows.values(block=F(document) / BLOCK).annotate(**{f"sum{n}": each for n, each in enumerate(sums)})
        for row in by_block:
            states[row["block"]].append(row)

    # An outcome's stamp changes with the item's ratings or gold. The other sums cover changes that leave it alone.
    flags = Q(item__pilot=True), Q(item__unaided=True), Q(item__document__split=Split.TEST)
    stamps, strata = Sum(F("stamp") % Value(2**40, BigIntegerField())), Sum(F("item") % 2**20 * F("item__stratum"))
    add(study.outcomes.all(), "item__document", stamps, strata, *(Sum("item", filter=flag) for flag in flags))
    add(
        drawn_blank(study),
        "document",
        Sum(F("pk") % 2**20 * F("stratum")),
        Sum("pk", filter=Q(document__split=Split.TEST)),
    )
    rated = list(states)
    add(study.tasks.exclude(finished_at=None), "item__document", Sum("version"))
    runs = [key for system in systems if system.stored for key in system.sources]
    add(Output.objects.filter(run__in=runs), "document", Count("pk"), Sum("pk"))
    return {block: states[block] for block in rated}
