"""Giving a concept's code to the mentions that people mark."""

from collections.abc import Iterable

from annotator.corpus.engines import labeler_of
from annotator.corpus.runs import preannotator
from annotator.studies.models import Study
from assertion import Mention
from assertion.concepts import Vocabulary


def add_codes(study: Study, mentions: Iterable[Mention], text: str, offset: int = 0) -> None:
    """Code those that have no code, where their words hold just one concept. `text` starts at `offset`."""
    if uncoded := [mention for mention in mentions if not mention.code]:
        code_from(labeler_of(preannotator(study)).vocabulary, uncoded, text, offset)


def code_from(vocabulary: Vocabulary, mentions: Iterable[Mention], text: str, offset: int = 0) -> None:
    """`add_codes`, for a caller with many texts."""
    for mention in mentions:
        if not mention.code:
            mention.code = vocabulary.code_of(text[mention.start - offset : mention.end - offset])
