"""The limit on one item's mentions. An item with more could be shown to a rater, but never saved."""

from collections.abc import Sequence

from annotator.corpus.engines import labeler
from annotator.corpus.models import Run, Vocabulary
from annotator.corpus.spans import deal
from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.text import sentences

MAX_MENTIONS = 50_000


def crowding(unit: str, text: str, mentions: Sequence[Mention] | None, vocabulary: Vocabulary | None) -> str | None:
    """Describes how the note exceeds the limit, or gives None. Without `mentions`, the vocabulary finds them."""
    if mentions is None and len(text) > MAX_MENTIONS:
        mentions = labeler(vocabulary=vocabulary).vocabulary.find(text)
    most = len(mentions or ())
    if most > MAX_MENTIONS and unit == Study.Unit.SENTENCE:
        most = max(map(len, deal(mentions or (), list(sentences(text)))[0]))
    return f"{most:,} mentions to rate at once, and the limit is {MAX_MENTIONS:,}" if most > MAX_MENTIONS else None


def check_crowding(study: Study, unit: str, suggesting: Run | None, vocabulary: Vocabulary | None) -> None:
    """Refuse a unit, pre-annotator or vocabulary that would put one of the study's notes over the limit."""
    long = study.documents.filter(pk__in=study.items.filter(end__gt=MAX_MENTIONS).values("document"))
    for document in long.iterator(1):
        mentions = document.spans
        if mentions is None and suggesting and suggesting.imported:
            mentions = suggesting.outputs.filter(document=document).values_list("mentions", flat=True).first() or []
        if cause := crowding(unit, document.text, mentions, vocabulary):
            raise InputError(f"The note {document.name!r} would have {cause}. Delete it, and import it in parts.")
