"""Where a study's notes are in the reports' cache, and removing them from it."""

from collections.abc import Iterable

from django.core.cache import cache

from annotator.studies.models import Study

BLOCK = 250  # how many consecutive note keys share a cache entry


def block_key(study: Study, release: int | None, block: int) -> str:
    return f"evidence-{study.pk}-{release}-{block}"


def forget(study: Study, documents: Iterable[int]) -> None:
    """The cache holds terms and metadata, so call this once these notes are deleted."""
    releases = [None, *study.releases.values_list("pk", flat=True)]
    blocks = {document // BLOCK for document in documents}
    cache.delete_many([block_key(study, release, block) for release in releases for block in blocks])
