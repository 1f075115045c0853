"""The one reader of the gold, of raters' answers and of algorithms' output. It keeps raters blind.

Everything here leaves out the items that the person has yet to rate. The results of the `show_…` functions may be
shown to the person, and are recorded as seen. The results of the others may be used only for counts and figures.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from annotator.adjudication.models import Outcome, Release, ReleaseItem
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.corpus.models import Item
from annotator.studies.access import Access
from annotator.studies.steadying import require_steady
from assertion import InputError, Mention

M = TypeVar("M", bound=Model)
Row = TypeVar("Row")


@dataclass(slots=True)
class GoldMention(Mention):
    """A gold mention, with its `Source`: how it became gold."""

    source: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**Mention.to_json(self), "source": self.source}


def find_release(access: Access, name: str) -> Release:
    release = access.study.releases.filter(name=name).first()
    if release is None:
        known = ", ".join(access.study.releases.values_list("name", flat=True)) or "none yet"
        raise InputError(f"There is no release named {name!r}. This study's releases: {known}.")
    if release.withdrawn_at:
        raise InputError(f"The release {name!r} is withdrawn, since a document in it was deleted. Freeze a new one.")
    return release


def withhold(access: Access, rows: QuerySet[M, Row]) -> QuerySet[M, Row]:
    """The rows, without those whose item this person has yet to rate."""
    return rows.exclude(item__in=access.withheld())


def outcomes(access: Access) -> QuerySet[Outcome]:
    """The `Outcome` of each rated item."""
    require_steady(access.study)
    return withhold(access, access.study.outcomes.all())


def gold_items(access: Access, release: Release | None = None) -> QuerySet[Outcome] | QuerySet[ReleaseItem]:
    """The gold, live or from a release."""
    return withhold(access, release.entries.all()) if release else outcomes(access).filter(state=Outcome.State.GOLD)


def show_outcomes(access: Access, items: Collection[int]) -> list[Outcome]:
    """These items' states. They are recorded as seen, since a state shows whether the raters agree."""
    return _show(access, Outcome.objects.filter(item__in=items).order_by("item"))


def show_gold(access: Access, items: QuerySet[Item], release: Release | None = None) -> dict[int, list[Mention]]:
    """The gold mentions of these items, by item. An item that has no gold is left out."""
    if release is None:
        require_steady(access.study)
    # Not filtered by study: SQLite would then scan the study's whole index for each batch.
    rows = release.entries.all() if release else Outcome.objects.filter(state=Outcome.State.GOLD)
    shown = _show(access, rows.filter(item__in=items).values_list("item_id", "mentions", "sources", named=True))
    return {item: [*map(_with_source, mentions, sources)] for item, mentions, sources in shown}


def show_tasks(access: Access, tasks: QuerySet[Task, Row]) -> defaultdict[int, list[Row]]:
    """Raters' answers, by item. Each row must have an `item_id`."""
    by_item = defaultdict(list)
    for task in _show(access, tasks):
        by_item[task.item_id].append(task)
    return by_item


def show_output(access: Access, output: Mapping[int, list[Mention]]) -> dict[int, list[Mention]]:
    """An algorithm's mentions by document, less those on the items that the person is to rate unaided."""
    shown = dict(output)
    if access.user:
        withheld, seen = set(access.withheld(runs=True)), []
        places = Item.objects.filter(document__in=list(output)).values_list("pk", "document", "start", "end")
        for item, document, start, end in places:
            if item in withheld:
                shown[document] = [m for m in shown[document] if m.end <= start or end <= m.start]
            else:
                seen.append(item)
        access.saw(seen, runs=True)
    return shown


def show_items(access: Access, keys: Iterable[int], action: str = "", *, runs: bool) -> set[int]:
    """Which of these items the person may be shown. They are recorded as seen, with algorithms' labels if `runs`.

    The audit log gets any `action`, with each item's note.
    """
    items = Item.objects.filter(pk__in=set(keys)).exclude(pk__in=access.withheld()).order_by("pk")
    if shown := dict(items.values_list("pk", "document__name")):
        access.saw(shown, answers=True, runs=runs)
    if shown and action:
        audit(access, action, ", ".join(f"item {key} of {name}" for key, name in shown.items()))
    return set(shown)


def record_all_seen(access: Access) -> None:
    """Record that the person has seen every answer and every run, as they have if they download an archive."""
    if access.user is None:
        return
    study = access.study
    theirs = study.tasks.filter(version__gt=0).exclude(rater=access.user).values("item")
    answered = study.items.filter(Q(pk__in=theirs) | Q(decisions__isnull=False))
    for items, kind in (answered, "answers"), (study.items.all(), "runs"):
        for keys in chunks(list(items.values_list("pk", flat=True)), 5_000):
            access.saw(keys, **{kind: True})


def record_comparison(access: Access, items: Iterable[int], differing: list[int], **answered: object) -> None:
    """Record as seen the items on which an import, by passing or failing, reveals whether the file matches answers."""
    unfinished = access.unfinished().filter(item__in=list(items), **answered).values_list("item", flat=True)
    if access.user and (told := sorted({*unfinished, *differing})):
        access.saw(told, answers=True)
        audit(access, "compared a file with answers", f"items {', '.join(map(str, told))}")


def _show(access: Access, rows: QuerySet[Any, Any]) -> list[Any]:
    shown = list(withhold(access, rows))
    access.saw({row.item_id for row in shown}, answers=True)
    return shown


def _with_source(m: Mention, source: str) -> Mention:
    return GoldMention(m.start, m.end, m.status, m.temporality, m.experiencer, m.code, own=m.own, source=source)
