"""The split of a study whose notes are given other patients, once work may rest on it."""

from collections.abc import Collection, Mapping

from django.db.models import Min, Q

from annotator.audit.models import Event
from annotator.corpus.models import Split
from annotator.corpus.twins import KnownDocument, plan_split
from annotator.studies.models import Study


def has_tuned(study: Study) -> bool:
    """Whether anything here was made from the development part's gold, or has changed that gold or its raters."""
    uses = study.algorithms, study.drafts, study.experiments, study.gold_checks, study.qualifying_tasks
    return any(rows.exists() for rows in uses)


def parts_after(study: Study, notes: Collection[KnownDocument], *, afresh: bool) -> Mapping[str, str]:
    """Each group's part, for notes that have their new groups and their old parts.

    A group with any note in development goes there whole. With `afresh`, only the notes that may have been tuned on
    have that effect, and the other groups are drawn again.
    """
    settled = sorted(notes, key=lambda note: note.split == Split.DEVELOPMENT)  # a group takes its last note's part
    if afresh:
        tuned_on = _tuned_on(study)
        settled = [note for note in notes if note.name in tuned_on]
    return plan_split(study, [(note.group, note.text_hash) for note in notes], settled).parts


def _tuned_on(study: Study) -> set[str]:
    """The ids of the development notes that may have shaped the guidelines, a rule set or a model."""
    notes = study.documents.filter(split=Split.DEVELOPMENT)
    first = study.algorithms.aggregate(first=Min("created_at"))["first"]
    # An undone import takes its gold away, and with it the record of which notes an algorithm was made from.
    if not (first and Event.objects.filter(study_id=study.pk, action="undid import", at__gt=first).exists()):
        used = Q(pilot=True) | Q(outcome__isnull=False) if has_tuned(study) else Q(pilot=True)
        notes = notes.filter(pk__in=study.items.filter(used).values("document"))
    return set(notes.values_list("name", flat=True))
