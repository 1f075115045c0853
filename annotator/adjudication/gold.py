"""Reading the gold."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotator.adjudication.models import Outcome, Release, ReleaseItem
from annotator.adjudication.settling import State
from annotator.studies.access import Access
from assertion import InputError, Mention


def gold_items(access: Access, release: Release | None = None) -> QuerySet[Outcome] | QuerySet[ReleaseItem]:
    """The gold that may reach this person, live or from a release."""
    rows = release.entries.all() if release else access.study.outcomes.filter(state=State.GOLD)
    return rows.exclude(item__in=access.unfinished().values("item"))


@dataclass(slots=True)
class GoldMention(Mention):
    """A mention that says which way it came."""

    source: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**Mention.to_json(self), "source": self.source}


def with_source(m: Mention, source: str) -> Mention:
    return GoldMention(m.start, m.end, m.status, m.temporality, m.experiencer, m.code, own=m.own, source=source)


def find_release(access: Access, name: str) -> Release:
    release = access.study.releases.filter(name=name).first()
    if release is None:
        known = ", ".join(access.study.releases.values_list("name", flat=True)) or "none yet"
        raise InputError(f"There is no release named {name!r}. This study's releases: {known}.")
    if release.withdrawn_at:
        raise InputError(f"The release {name!r} is withdrawn, since a document in it was deleted. Freeze a new one.")
    return release
