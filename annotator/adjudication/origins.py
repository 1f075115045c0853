"""What a study's own rule sets and models were made from, which decides whether the test part can judge them."""

from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from annotator.adjudication.models import Outcome
from annotator.common.bulk import chunks
from annotator.corpus.models import Algorithm, Document, Split
from annotator.studies.models import Study
from assertion.learning.digests import Digests, digests_of, made_from_any, text_hashes


class Origin(StrEnum):
    DEVELOPMENT = "development"
    EARLIER_SPLIT = "earlier split"
    UNKNOWN = "unknown"
    TEST_PART = "test part"  # it is known to have been made from notes that are there, so it is never scored


def split_settings(study: Study) -> list[Any]:
    """What decides which notes are in the development part."""
    return [study.group_by, study.seed]


def origin_of(study: Study, algorithm: Algorithm) -> Origin:
    """Worked out afresh each time, since notes and gold may arrive after an upload."""
    if (split := algorithm.details.get("split")) == split_settings(study):
        return Origin.DEVELOPMENT
    if digests := stored_digests(algorithm):
        stamps = tuple(_gold(study, Split.TEST).values_list("stamp", flat=True))
        if made_from_any(digests, _test_hashes(study, stamps)):
            return Origin.TEST_PART
    return Origin.UNKNOWN if split is None else Origin.EARLIER_SPLIT


def stored_digests(algorithm: Algorithm) -> Digests:
    return frozenset(algorithm.details.get("digests", ()))


def development_digests(study: Study) -> Digests:
    """Of the notes that rules may have been tuned on so far."""
    return digests_of(text for text, _ in _gold_texts(study, Split.DEVELOPMENT))


def _gold(study: Study, split: Split) -> QuerySet[Outcome]:
    return study.outcomes.filter(state=Outcome.State.GOLD, item__document__split=split)


def _gold_texts(study: Study, split: Split) -> Iterator[tuple[str, list[str]]]:
    """The text of each note that has gold, with the texts of its gold items."""
    bounds: dict[int, list[slice]] = {}
    for document, start, end in _gold(study, split).values_list("item__document", "item__start", "item__end"):
        bounds.setdefault(document, []).append(slice(start, end))
    for keys in chunks(sorted(bounds)):
        for key, text in Document.objects.filter(pk__in=keys).values_list("pk", "text"):
            yield text, [text[item] for item in bounds[key]]


@lru_cache(4)
def _test_hashes(study: Study, stamps: object) -> set[int]:
    """Items count as well as notes, since a partly rated note is exported as its sentences.

    A stock phrase that the development part has too is left out. `stamps` only extends the cache's key.
    """
    test, development = (
        text_hashes(text for note, items in _gold_texts(study, split) for text in {note, *items})
        for split in (Split.TEST, Split.DEVELOPMENT)
    )
    return test - development
