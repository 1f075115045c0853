"""Reading a study's tasks as slots, and writing back what has changed."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from annotator.common.bulk import chunks, insert_rows
from annotator.common.errors import Conflict
from annotator.corpus.models import Item
from annotator.rating.assignment_dealing import Slot, draw
from annotator.rating.models import Task
from annotator.rating.signals import tasks_changed
from annotator.studies.jobs import Progress
from annotator.studies.models import Study

UNSTARTED = Q(version=0, state=Task.State.OPEN)
ROUNDS = 5
# SQLite doesn't queue its writers, so a rater's save gets in only while the lock is left free.
PAUSE_SECONDS = 0.01

Changes = Counter[str]  # of tasks "added" and "removed"


def read_slots(study: Study, items: QuerySet[Item], team: Collection[int]) -> list[Slot]:
    """Saved tasks are fixed. So are the team's served ones, which may be on a screen this moment."""
    fields = ["pk", "document__name", "start", "stratum", "document__split", "pilot", "unaided", "shown"]
    slots = {
        pk: Slot(pk, name, start, stratum or 0, split, pilot, unaided, shown, draw(study.seed, "lot", name, start))
        for pk, name, start, stratum, split, pilot, unaided, shown in items.values_list(*fields)
    }
    tasks = Task.objects.filter(item__in=items.values("pk")).annotate(served=Q(served_at__isnull=False))
    rows = tasks.order_by("item", "rater").values_list("item", "rater", "state", "version", "imported", "served")
    for item, rater, state, version, imported, served in rows:
        if (slot := slots.get(item)) is None:
            continue
        started = version > 0 or state != Task.State.OPEN
        slot.had += (rater,)
        slot.frozen = slot.frozen or served or (started and not imported)
        if started or (served and rater in team):
            slot.fixed += (rater,)
        if state == Task.State.OPEN and rater in slot.fixed:
            slot.open += (rater,)
    for slot in slots.values():
        slot.raters = tuple(rater for rater in slot.had if rater in team or rater in slot.fixed)
        slot.unaided = slot.was_unaided
    return list(slots.values())


def carry_out(study: Study, team: Collection[int], plan: Callable[[], Sequence[Slot]], progress: Progress) -> Changes:
    """Plan outside any transaction, and write in short ones. If raters overtake the plan meanwhile, plan again."""
    changes: Changes = Counter()
    for _ in range(ROUNDS):
        changed, done, whole = sorted((slot for slot in plan() if slot.changed), key=lambda slot: slot.item), 0, True
        for chunk in chunks(changed):
            if done:
                time.sleep(PAUSE_SECONDS)
            progress(done, len(changed))
            whole &= _write(study, team, chunk, changes)
            done += len(chunk)
        if whole:
            return changes
    raise Conflict("The tasks kept changing while they were being shared out. No work is lost: try again.")


@transaction.atomic
def _write(study: Study, team: Collection[int], slots: Sequence[Slot], changes: Changes) -> bool:
    """Write the slots whose items are still as they were read, and say whether all were."""
    if Study.objects.filter(pk=study.pk, reshaping=True).exists():
        raise Conflict("The study's design has just changed. Assign again once its items are ready.")
    if study.memberships.filter(user__in=team).count() < len(team):
        raise Conflict("One of these raters has just left the study. Assign again without them.")
    ids = [slot.item for slot in slots]
    items, tasks = Item.objects.filter(pk__in=ids), Task.objects.filter(item__in=ids)
    if connection.features.has_select_for_update:
        # Tasks before items, as a rater's save takes them.
        list(tasks.order_by("pk").select_for_update().values_list("pk"))
        list(items.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    existing = set(items.values_list("pk", flat=True))
    now: dict[int, dict[int, int]] = defaultdict(dict)
    for item, rater, pk in tasks.values_list("item", "rater", "pk"):
        now[item][rater] = pk
    taken = tasks.filter(~UNSTARTED | Q(served_at__isnull=False, rater__in=team))
    fixed = Counter(taken.values_list("item", flat=True)) if now else Counter()
    fresh = [
        slot
        for slot in slots
        if slot.item in existing and now[slot.item].keys() == set(slot.had) and fixed[slot.item] == len(slot.fixed)
    ]

    if gone := [pk for slot in fresh for rater, pk in now[slot.item].items() if rater not in slot.raters]:
        items.filter(tasks__in=gone, tasks__served_at__isnull=False).update(shown=True)
        Task.objects.filter(pk__in=gone).only("pk").delete()
    for unaided in (True, False):
        flipped = [slot.item for slot in fresh if slot.unaided == unaided != slot.was_unaided]
        Item.objects.filter(pk__in=flipped).update(unaided=unaided)
    # Sorted by rater, so that no gap in a rater's task numbers gives away a shared item.
    new = sorted(
        (rater, _position(study, slot), slot.item) for slot in fresh for rater in slot.raters if rater not in slot.had
    )
    insert_rows(Task, ["rater_id", "position", "item_id"], new, study_id=study.pk)
    tasks_changed.send(Task, study=study, item_ids=[slot.item for slot in fresh])
    changes.update(added=len(new), removed=len(gone))
    return len(fresh) == len(slots)


def _position(study: Study, slot: Slot) -> int:
    """The pilot comes first. The order is drawn apart from the overlap, and so says nothing of it."""
    return draw(study.seed, "order", slot.document, slot.start) - 2**31 * slot.pilot
