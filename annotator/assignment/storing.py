"""Reading a study's tasks as slots, and writing back what has changed."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from annotator.assignment.dealing import Slot, draw
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.assignment.stratifying import SampleUnit
from annotator.common.bulk import chunks, insert_rows
from annotator.common.errors import Conflict
from annotator.common.progress import Progress
from annotator.corpus.models import Item
from annotator.studies.models import Study

ROUNDS = 5
# SQLite doesn't queue its writers, so this pauses between transactions to let raters' saves through.
PAUSE_SHARE = 0.5  # of the time that the last transaction took
LONGEST_PAUSE = 0.15  # seconds; a waiting writer tries again at least this often

Changes = Counter[str]  # of tasks "added" and "removed"


class TaskState(NamedTuple):
    pk: int
    item: int
    rater: int
    open: bool
    shown: bool  # it has been on its rater's screen here
    fixed: bool


def _task_states(tasks: QuerySet[Task], team: Collection[int]) -> Iterator[TaskState]:
    """A saved task can't be moved. Nor can one that was served to a team member, since it may be on their screen."""
    rows = tasks.annotate(served=Q(served_at__isnull=False)).order_by("item", "rater")
    fields = ["pk", "item", "rater", "state", "version", "imported", "served"]
    for pk, item, rater, state, version, imported, served in rows.values_list(*fields):
        is_open = state == Task.State.OPEN
        started = version > 0 or not is_open
        shown, fixed = served or (started and not imported), started or (served and rater in team)
        yield TaskState(pk, item, rater, is_open, shown, fixed)


def read_slots(study: Study, items: QuerySet[Item], team: Collection[int]) -> list[Slot]:
    fields = ["pk", "document__name", "start", "stratum", "document__split", "pilot", "unaided", "shown"]
    slots = {}
    for pk, name, start, stratum, split, pilot, unaided, shown, group in items.values_list(*fields, "document__group"):
        lot = draw(study.seed, "lot", name, start)
        slots[pk] = Slot(pk, name, start, stratum or 0, split, pilot, unaided, shown, lot, group=group)
    for task in _task_states(Task.objects.filter(item__in=items.values("pk")), team):
        if slot := slots.get(task.item):
            slot.had += (task.rater,)
            slot.frozen = slot.frozen or task.shown
            if task.fixed:
                slot.fixed += (task.rater,)
                slot.in_hand = slot.in_hand or task.open
    for item, rater in study.qualifying_tasks.values_list("item", "rater"):
        if slot := slots.get(item):
            slot.barred += (rater,)
    for slot in slots.values():
        slot.raters = tuple(rater for rater in slot.had if rater in team or rater in slot.fixed)
        slot.unaided = slot.was_unaided
    return list(slots.values())


def carry_out(study: Study, team: Collection[int], plan: Callable[[], Sequence[Slot]], progress: Progress) -> Changes:
    """Plan outside any transaction, and write in short ones. If raters change the tasks meanwhile, plan again."""
    changes: Changes = Counter()
    for _ in range(ROUNDS):
        changed, done, whole = sorted((slot for slot in plan() if slot.changed), key=lambda slot: slot.item), 0, True
        held = 0.0
        for chunk in chunks(changed):
            time.sleep(min(held * PAUSE_SHARE, LONGEST_PAUSE))
            progress(done, len(changed))
            began = time.monotonic()
            whole &= _write(study, team, chunk, changes)
            held = time.monotonic() - began
            done += len(chunk)
        if whole:
            return changes
    raise Conflict("The tasks kept changing while they were being shared out. No work is lost: try again.")


@transaction.atomic
def _write(study: Study, team: Collection[int], slots: Sequence[Slot], changes: Changes) -> bool:
    """Write the slots whose items are still as they were read, and say whether all were."""
    if study.memberships.filter(user__in=team).count() < len(team):
        raise Conflict("One of these raters has just left the study. Assign again without them.")
    fresh, now = _unchanged(slots, team)
    if gone := [pk for slot in fresh for rater, pk in now[slot.item].items() if rater not in slot.raters]:
        Item.objects.filter(tasks__in=gone, tasks__served_at__isnull=False).update(shown=True)
        Task.objects.filter(pk__in=gone).only("pk").delete()
    for unaided in (True, False):
        flipped = [slot.item for slot in fresh if slot.unaided == unaided != slot.was_unaided]
        Item.objects.filter(pk__in=flipped).update(unaided=unaided)
    # Sorted by rater, so that no gap in a rater's task numbers gives away a shared item.
    new = sorted(
        (rater, _position(study, slot), slot.item) for slot in fresh for rater in slot.raters if rater not in slot.had
    )
    insert_rows(Task, ["rater_id", "position", "item_id"], new, study_id=study.pk)
    # Only items with a started task can have gold, so only those are settled again.
    tasks_changed.send(Task, study=study, item_ids=[slot.item for slot in fresh if slot.fixed])
    changes.update(added=len(new), removed=len(gone))
    return len(fresh) == len(slots)


def _unchanged(slots: Sequence[Slot], team: Collection[int]) -> tuple[list[Slot], dict[int, dict[int, int]]]:
    """Lock the slots' rows. Returns the slots that are as they were read, and the tasks' keys by item and rater."""
    ids = [slot.item for slot in slots]
    items, tasks = Item.objects.filter(pk__in=ids), Task.objects.filter(item__in=ids)
    if connection.features.has_select_for_update:
        # Lock tasks before items, in the same order as a rater's save, to avoid a deadlock.
        list(tasks.order_by("pk").select_for_update().values_list("pk"))
        items = items.order_by("pk").select_for_update(no_key=True)
    existing = set(items.values_list("pk", flat=True))
    now: dict[int, dict[int, int]] = defaultdict(dict)
    fixed, frozen = Counter[int](), set()
    for task in _task_states(tasks, team):
        now[task.item][task.rater] = task.pk
        fixed[task.item] += task.fixed
        if task.shown:
            frozen.add(task.item)
    return [
        slot
        for slot in slots
        if slot.item in existing
        and now[slot.item].keys() == set(slot.had)
        and fixed[slot.item] == len(slot.fixed)
        and (slot.frozen or slot.item not in frozen)
    ], now


def _position(study: Study, slot: Slot) -> int:
    """The task's place in its rater's queue. The pilot comes first, and the order reveals nothing of the overlap.

    The items of a sampled note or patient come together. Otherwise the short ones would be finished first, and would
    bias every estimate until the last was in.
    """
    whole = {SampleUnit.NOTE.value: (slot.document, 0), SampleUnit.PATIENT.value: (slot.group, 0)}
    name, start = whole.get(study.sampling.get("unit"), (slot.document, slot.start))
    return draw(study.seed, "order", name, start) - 2**31 * slot.pilot
