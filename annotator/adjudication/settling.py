"""Working out the gold from judgments, decisions and the study's policy."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db import connection, transaction
from django.db.models import Model

from annotator.adjudication.models import Decision, Outcome, Source
from annotator.adjudication.policy import by_span, combine, combine_mention
from annotator.assignment.models import Task
from annotator.common.bulk import chunks, insert_rows
from annotator.common.fields import decode_mentions
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Item
from annotator.corpus.spans import bare, hashed_form
from annotator.studies.models import Study
from assertion import Mention

State = Outcome.State
UNSETTLED = [State.DISPUTED, State.SKIPPED, State.STALE]


class Answer(NamedTuple):
    """The fields of a `Task` that the gold depends on."""

    item_id: int
    state: str
    finished_at: object
    run_id: int | None
    comment: str
    mentions: list[Mention]


class Ruling(NamedTuple):
    """The fields of a `Decision` that the gold depends on."""

    item_id: int
    number: int
    imported: bool
    basis: str
    mentions: list[Mention]


Row = TypeVar("Row", Answer, Ruling)


def basis_of(answers: Iterable[Answer | Task]) -> str:
    """A hash of the judgments that an adjudicator has before them."""
    # Stored decisions hold this hash, so its form, with the two empty places at the end, must never change.
    finished = sorted(
        orjson.dumps([(*hashed_form(m), m.code, (), None) for m in answer.mentions])
        for answer in answers
        if answer.finished_at
    )
    return hashlib.sha256(b"".join(finished)).hexdigest()


def settle(study: Study, item_ids: Collection[int]) -> None:
    """Work out these items' outcomes afresh. Call inside the transaction that changed them."""
    for ids in chunks(item_ids):
        lock_items(ids)
        # The design may have changed since the caller read it, and these items may have been passed already.
        study = Study.objects.filter(pk=study.pk, design_version__gt=study.design_version).first() or study
        answers: dict[int, list[Answer]] = defaultdict(list)
        for answer in _rows_on(ids, Task, Answer):
            answers[answer.item_id].append(answer)
        decisions = {each.item_id: each for each in sorted(_rows_on(ids, Decision, Ruling), key=attrgetter("number"))}
        rows = [
            (item, secrets.randbits(62), *_outcome(study, answers[item], decisions.get(item)))
            for item in ids
            if item in decisions
            or any(answer.finished_at or answer.state != Task.State.OPEN for answer in answers[item])
        ]
        if untouched := set(ids) - {row[0] for row in rows}:
            Outcome.objects.filter(item__in=untouched).delete()
        names = ["item_id", "stamp", "state", "queued", "suggested", "mentions", "sources"]
        insert_rows(Outcome, names, rows, conflict="update", study_id=study.pk, design_version=study.design_version)


def _rows_on(ids: Sequence[int], model: type[Model], shape: type[Row]) -> list[Row]:
    """The SQL is written out because a rater waits on it, and the ORM would spend a quarter of a save building it."""
    columns, marks = ", ".join(shape._fields), ", ".join(["%s"] * len(ids))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {model._meta.db_table} WHERE item_id IN ({marks}) ORDER BY id", ids)
        return [shape._make([*row, decode_mentions(mentions)]) for *row, mentions in cursor.fetchall()]


def settle_on_change(*, study: Study, item_ids: Collection[int], **_: Any) -> None:
    settle(study, item_ids)


def settle_study(study: Study, progress: Progress = no_progress) -> None:
    """After a change of gold policy or of the attributes asked. Short transactions let raters go on saving."""
    # Not only the items with an outcome: a save that began under the old design may be about to write a first one.
    keys = sorted({*study.tasks.values_list("item", flat=True), *study.outcomes.values_list("item", flat=True)})
    done = 0
    for ids in chunks(keys):
        progress(done, len(keys))
        with transaction.atomic():
            settle(study, ids)
        done += len(ids)


def lock_items(ids: Collection[int]) -> None:
    """Two raters who finish an item at once must not each miss the other. SQLite has one writer anyway."""
    if connection.features.has_select_for_update:
        list(Item.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def _outcome(
    study: Study, answers: Sequence[Answer], decision: Ruling | None
) -> tuple[str, bool, bool, list[Mention], list[str]]:
    state, gold = _decided(study, answers, decision) if decision else _undecided(study, answers)
    commented = not (decision and not decision.imported) and any(answer.comment for answer in answers)
    return (
        state.value,
        state in UNSETTLED or (state == State.GOLD and commented),
        not (decision and decision.imported) and any(answer.run_id for answer in answers),
        [mention for mention, _ in gold],
        [source.value for _, source in gold],
    )


def _undecided(study: Study, answers: Sequence[Answer]) -> tuple[State, list[tuple[Mention, Source]]]:
    states = {answer.state for answer in answers}
    if Task.State.OPEN in states:
        return State.WAITING, []
    if Task.State.SKIPPED in states:
        return State.SKIPPED, []
    gold = combine([answer.mentions for answer in answers], study.attributes, study.gold_policy)
    return (State.DISPUTED, []) if gold is None else (State.GOLD, gold)


def _decided(study: Study, answers: Sequence[Answer], decision: Ruling) -> tuple[State, list[tuple[Mention, Source]]]:
    mentions = [bare(mention, study.attributes) for mention in decision.mentions]
    if decision.imported:
        return State.GOLD, [(mention, Source.IMPORTED) for mention in mentions]
    if decision.basis != basis_of(answers):
        return State.WAITING if any(answer.state == Task.State.OPEN for answer in answers) else State.STALE, []

    # A mention that the raters agreed on, and that the adjudicator let stand, came from the raters.
    finished = [answer.mentions for answer in answers if answer.finished_at]
    marked, gold = by_span(finished), []
    for mention in mentions:
        votes = marked.get(mention.span, [])
        unanimous = votes and len(votes) == len(finished)
        theirs = unanimous and combine_mention(votes, len(votes), study.attributes, Study.GoldPolicy.ADJUDICATED)
        gold.append((mention, theirs[1] if theirs and theirs[0].labels() == mention.labels() else Source.ADJUDICATED))
    return State.GOLD, gold
