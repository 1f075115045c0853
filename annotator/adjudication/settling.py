"""Working out the gold from judgments, decisions and the study's policy."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db import connection, transaction
from django.db.models import Model

from annotator.adjudication.models import Decision, Outcome, Source
from annotator.adjudication.policy import combine, combine_answers, verdicts
from annotator.adjudication.upholding import uphold
from annotator.assignment.models import Task
from annotator.common.bulk import chunks, insert_rows
from annotator.common.fields import decode_mentions
from annotator.common.progress import Progress, no_progress
from annotator.corpus.coding import Recoder
from annotator.corpus.models import Item
from annotator.corpus.spans import bare, hashed_form
from annotator.studies.models import Study
from annotator.studies.steadying import DesignStep, applying
from assertion import Mention

State = Outcome.State
UNSETTLED = [State.DISPUTED, State.SKIPPED, State.STALE]


class Rating(NamedTuple):
    """The fields of a `Task` that the gold depends on."""

    item_id: int
    state: str
    finished_at: datetime | None
    remarked_at: datetime | None
    run_id: int | None
    comment: str
    imported: bool
    mentions: list[Mention]
    answers: dict[str, str]


class Ruling(NamedTuple):
    """The fields of a `Decision` that the gold depends on."""

    item_id: int
    number: int
    imported: bool
    excluded: bool
    basis: str
    policy: str
    at: datetime
    mentions: list[Mention]
    answers: dict[str, str]


class Settled(NamedTuple):
    state: State
    gold: Sequence[tuple[Mention, Source]] = ()
    answers: Mapping[str, str] = {}


Row = TypeVar("Row", Rating, Ruling)


def basis_of(ratings: Iterable[Rating | Task]) -> str:
    """A hash of the finished judgments, by which a decision notices that they have changed."""
    # Stored decisions hold this hash, so its form, with the two empty places after the code, must never change.
    finished = sorted(
        orjson.dumps([*((*hashed_form(m), m.code, (), None) for m in each.mentions), *sorted(each.answers.items())])
        for each in ratings
        if each.finished_at
    )
    return hashlib.sha256(b"".join(finished)).hexdigest()


def settle(study: Study, item_ids: Collection[int]) -> None:
    """Work out these items' outcomes afresh. Call inside the transaction that changed them."""
    for ids in chunks(item_ids):
        lock_items(ids)
        # Reread the design if it has changed, since the job that applies the change may be past these items already.
        study = Study.objects.filter(pk=study.pk, design_version__gt=study.design_version).first() or study
        ratings: dict[int, list[Rating]] = defaultdict(list)
        for rating in _rows_on(ids, Task, Rating):
            ratings[rating.item_id].append(rating)
        decisions = {each.item_id: each for each in sorted(_rows_on(ids, Decision, Ruling), key=attrgetter("number"))}
        settled = {
            item: _decided(study, ratings[item], decisions[item])
            if item in decisions
            else _undecided(study, ratings[item])
            for item in ids
            if item in decisions or any(each.finished_at or each.state != Task.State.OPEN for each in ratings[item])
        }
        marked = (item for item, each in settled.items() if each.gold)
        if following := [item for item in marked if _follows_vocabulary(study, ratings[item], decisions.get(item))]:
            settled |= _recoded(study, {item: settled[item] for item in following})
        rows = [
            (item, secrets.randbits(62), *_outcome(each, ratings[item], decisions.get(item)))
            for item, each in settled.items()
        ]
        if untouched := set(ids) - {row[0] for row in rows}:
            Outcome.objects.filter(item__in=untouched).delete()
        names = ["item_id", "stamp", "state", "queued", "suggested", "mentions", "sources", "answers"]
        insert_rows(Outcome, names, rows, conflict="update", study_id=study.pk, design_version=study.design_version)


def _rows_on(ids: Sequence[int], model: type[Model], shape: type[Row]) -> list[Row]:
    """The SQL is written out because a rater waits on it, and the ORM would spend a quarter of a save building it."""
    columns, marks = ", ".join(shape._fields), ", ".join(["%s"] * len(ids))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {model._meta.db_table} WHERE item_id IN ({marks}) ORDER BY id", ids)
        rows = cursor.fetchall()
    return [shape._make([*row, decode_mentions(mentions), orjson.loads(answers)]) for *row, mentions, answers in rows]


def settle_on_change(*, study: Study, item_ids: Collection[int], **_: Any) -> None:
    settle(study, item_ids)


def settle_if_scheduled(*, study: Study, progress: Progress, **_: Any) -> None:
    if DesignStep.SETTLE in study.unapplied:
        with applying(study, DesignStep.SETTLE):
            settle_study(study, progress)


def settle_study(study: Study, progress: Progress = no_progress) -> None:
    """After a change of gold policy or of the attributes asked. Short transactions let raters go on saving."""
    # Items with no outcome too: a save that began under the old design may be about to write their first.
    keys = sorted({*study.tasks.values_list("item", flat=True), *study.outcomes.values_list("item", flat=True)})
    done = 0
    for ids in chunks(keys):
        progress(done, len(keys))
        with transaction.atomic():
            settle(study, ids)
        done += len(ids)


def lock_items(ids: Collection[int]) -> None:
    """Lock the items, so that two raters who finish one at once each see the other's save. SQLite needs no lock."""
    if connection.features.has_select_for_update:
        list(Item.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def _follows_vocabulary(study: Study, ratings: Sequence[Rating], decision: Ruling | None) -> bool:
    """Whether this gold's codes change with the vocabulary. With a short list, raters' work is reopened instead."""
    imported = bool(decision and decision.imported) or (bool(ratings) and all(each.imported for each in ratings))
    return study.asks_concepts and (imported or not study.listed_concepts)


def _recoded(study: Study, settled: Mapping[int, Settled]) -> dict[int, Settled]:
    """The same gold, with the codes of today's vocabulary."""
    documents = dict(Item.objects.filter(pk__in=list(settled)).values_list("pk", "document"))
    texts = dict(study.documents.filter(pk__in=set(documents.values())).values_list("pk", "text"))
    recoder = Recoder(study)
    return {
        item: each._replace(gold=[(recoder.mention(m, texts[documents[item]]), source) for m, source in each.gold])
        for item, each in settled.items()
    }


def _outcome(settled: Settled, ratings: Sequence[Rating], decision: Ruling | None) -> tuple[Any, ...]:
    state, gold, answers = settled
    remarks = [
        each for each in ratings if each.state == Task.State.SKIPPED or (each.state == Task.State.DONE and each.comment)
    ]
    unread = any(_is_news(each, decision) for each in remarks)
    return (
        state.value,
        state in UNSETTLED or (state != State.WAITING and unread),
        not (decision and decision.imported) and any(each.run_id for each in ratings),
        [mention for mention, _ in gold],
        [source.value for _, source in gold],
        answers,
    )


def _is_news(rating: Rating, decision: Ruling | None) -> bool:
    """Whether no adjudicator has seen this rater's skip or comment."""
    return decision is None or decision.imported or bool(rating.remarked_at and rating.remarked_at > decision.at)


def _undecided(study: Study, ratings: Sequence[Rating]) -> Settled:
    states = {each.state for each in ratings}
    if Task.State.OPEN in states:
        return Settled(State.WAITING)
    if Task.State.SKIPPED in states:
        return Settled(State.SKIPPED)
    gold = combine([each.mentions for each in ratings], study.compared, study.gold_policy)
    answers, disputed = combine_answers([each.answers for each in ratings], study.questions, study.gold_policy)
    return Settled(State.DISPUTED) if gold is None or disputed else Settled(State.GOLD, gold, answers)


def _decided(study: Study, ratings: Sequence[Rating], decision: Ruling) -> Settled:
    if decision.excluded:
        return Settled(State.EXCLUDED)
    if decision.imported:
        imported = [(bare(mention, study.attributes), Source.IMPORTED) for mention in decision.mentions]
        answers = {name: value for name, value in decision.answers.items() if name not in study.unasked_questions}
        return Settled(State.GOLD, imported, answers)
    # Work that is open again takes the item out of the gold. A rater who is new to the item does not.
    unfinished = [each for each in ratings if each.state == Task.State.OPEN]
    skipped = any(each.state == Task.State.SKIPPED and _is_news(each, decision) for each in ratings)
    done = [each for each in ratings if each.state == Task.State.DONE]
    found = verdicts([each.mentions for each in done], study.compared, study.gold_policy)
    upheld = uphold(study, decision, done, found)
    stale = decision.basis != basis_of(ratings) or upheld.undecided or upheld.unanswered
    if skipped or stale or any(each.finished_at for each in unfinished):
        return Settled(State.WAITING if unfinished else State.SKIPPED if skipped else State.STALE)
    return Settled(State.GOLD, upheld.gold, upheld.answers)
