"""Which labels a study's stored work uses, and which finished work lacks a label that the study now asks for."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
from django.db.models import Count, F, Max, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from annotator.adjudication.models import Decision, ReleaseItem
from annotator.assignment.checking import possible_raters
from annotator.assignment.models import Task
from annotator.assignment.reopening import MOST_REASON, reopen
from annotator.common.bulk import chunks
from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.corpus.concept_list import Lists, lists_by_version, shared_codes
from annotator.corpus.models import Output
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.studies.models import Study

REOPENING = "Reopening the work that lacks labels"
LISTED_CONCEPT = "a concept of the list"
NEW_CONCEPTS = "any mentions of the list's new concepts"
MOST_NAMED = 5  # concepts
_STORED = Cast("mentions", TextField())


def _layers(study: Study) -> list[QuerySet[Any]]:
    return [
        study.tasks.all(),
        Decision.objects.filter(item__study=study),
        ReleaseItem.objects.filter(release__study=study),
        Output.objects.filter(run__study=study, run__imported=True),
    ]


def _stored_label(attribute: str, value: str | None = None) -> str:
    """The label's JSON text in a column of mentions, for the database to search for."""
    return f'"{attribute}":' + (orjson.dumps(value).decode() if value else '"')


def has_label(study: Study, attribute: str, value: str | None = None) -> bool:
    """Whether a rating, decision, release or imported run has this value, or with None any value."""
    label = _stored_label(attribute, value)
    columns = [*((rows, _STORED) for rows in _layers(study)), (study.tasks.all(), Cast("blind", TextField()))]
    return any(rows.alias(stored=column).filter(stored__contains=label).exists() for rows, column in columns)


def has_answer(study: Study, question: str, value: str | None = None) -> bool:
    columns = [*((rows, "answers") for rows in _layers(study)), (study.tasks.all(), "blind_answers")]
    return any(
        rows.alias(answer=Cast(KeyTextTransform(question, F(column)), TextField()))
        .filter(Q(answer=value) if value else Q(answer__isnull=False))
        .exists()
        for rows, column in columns
    )


class Unlabelled(NamedTuple):
    """Finished work that was done before something was asked for."""

    tasks: dict[str, set[int]]  # by what they lack
    imported_gold: Counter[str]  # items; no rater's work can complete these
    fixed: Counter[str]  # items, by the concepts that were listed only after their mentions were fixed

    @property
    def keys(self) -> set[int]:
        return set().union(*self.tasks.values())

    def __bool__(self) -> bool:
        return bool(self.tasks or self.imported_gold or self.fixed)

    def __str__(self) -> str:
        parts = [f"{name} in {counted(len(keys), 'finished task')}" for name, keys in self.tasks.items()]
        parts += [f"{name} in {counted(count, 'item')} of imported gold" for name, count in self.imported_gold.items()]
        parts += [
            f"{names} in {counted(count, 'item')} whose mentions were fixed with an earlier list"
            for names, count in self.fixed.items()
        ]
        return f"Still missing: {'; '.join(parts)}." if parts else ""


def unlabelled(study: Study) -> Unlabelled:
    finished = study.tasks.filter(state=Task.State.DONE)
    tasks, fixed = dict(_lacking(study, finished)), Counter[str]()
    if study.asks_concepts and study.attributes and study.listed_concepts:
        lists = lists_by_version(study)
        tasks |= {name: keys for name, keys in _under_other_lists(study, finished, lists).items() if keys}
        fixed = _fixed_under_other_lists(study, lists)
    numbered = Decision.objects.filter(item__study=study, imported=True).alias(last=Max("item__decisions__number"))
    imported = Decision.objects.filter(pk__in=numbered.filter(number=F("last")).values("pk"))
    return Unlabelled(tasks, Counter({name: len(keys) for name, keys in _lacking(study, imported)}), fixed)


def _lacking(study: Study, rows: QuerySet[Any]) -> Iterator[tuple[str, set[int]]]:
    marked = rows.alias(stored=_STORED).exclude(stored="[]")
    without = {name: marked.exclude(stored__contains=_stored_label(name)) for name in study.attributes}
    without |= {name: rows.exclude(answers__has_key=name) for name in study.questions}
    for name, lacking in without.items():
        if keys := set(lacking.values_list("pk", flat=True)):
            yield name, keys


def _under_other_lists(study: Study, finished: QuerySet[Task], lists: Lists) -> dict[str, set[int]]:
    """The tasks done under an earlier list of concepts that use a dropped concept, or may have missed a new one."""
    today = dict(study.listed_concepts)
    earlier = finished.exclude(design_version__in=[each for each in lists if lists[each].keys() == today.keys()])
    marked = earlier.values_list("pk", "mentions").iterator()
    lacking = {
        LISTED_CONCEPT: {key for key, mentions in marked if any(mention.code not in today for mention in mentions)},
        NEW_CONCEPTS: set(),
    }
    # Reopening shows the same fixed mentions, so it helps only with the concepts that those were found for.
    found_for = {version: shared_codes(today, listed) for version, listed in lists.items()}
    columns: list[Any] = ["pk", "design_version", "item__fixed_under", Q(item__spans__isnull=True)]
    for key, rated_under, fixed_under, is_open in earlier.filter(imported=False).values_list(*columns):
        if found_for.get(fixed_under, today.keys()) - lists.get(rated_under, today).keys():
            lacking[NEW_CONCEPTS if is_open else LISTED_CONCEPT].add(key)
    return lacking


def _fixed_under_other_lists(study: Study, lists: Lists) -> Counter[str]:
    today, items = dict(study.listed_concepts), Counter[str]()
    imported = Decision.objects.filter(item__study=study, imported=True).values("item__document")
    outdated = study.items.exclude(fixed_under=None).exclude(document__in=imported)  # imported gold has its own spans
    for version, size in outdated.values_list("fixed_under").annotate(Count("pk")):
        found_for = shared_codes(today, lists.get(version or 0, {}))
        if names := [name for code, name in today.items() if code not in found_for]:
            items[", ".join(names) if len(names) <= MOST_NAMED else counted(len(names), "concept")] += size
    return items


@job_named("reopen-unlabelled")
def reopen_unlabelled(access: Access, progress: Progress) -> dict[str, Any]:
    """Send each task that lacks a label back to its rater. It keeps the labels that it has."""
    study = access.require(Right.MANAGE).study
    lacking, team = unlabelled(study), {member.user_id: member.user for member in possible_raters(study)}
    keys, groups = sorted(lacking.keys), defaultdict(list)
    for some in chunks(keys):
        for key, rater in Task.objects.filter(pk__in=some, rater__in=team).values_list("pk", "rater"):
            groups[rater, ", ".join(name for name, those in lacking.tasks.items() if key in those)].append(key)
    done = 0
    for (rater, names), theirs in groups.items():
        for some in chunks(theirs):
            progress(done, len(keys))
            reopen(access, team[rater], f"Please add {names}."[:MOST_REASON], tasks=some)
            done += len(some)
    left = f" Left as they are, since their raters are no longer on the team: {len(keys) - done:,}."
    return {"message": f"Tasks reopened: {done:,}." + left * (done < len(keys))}
