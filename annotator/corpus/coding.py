"""Giving a concept's code to the mentions that people mark."""

from collections.abc import Iterable

from annotator.corpus.engines import labeler_of
from annotator.corpus.runs import preannotator
from annotator.studies.models import Study
from assertion import Mention


def add_codes(study: Study, mentions: Iterable[Mention], text: str, offset: int = 0) -> None:
    """Code those that have no code, where their words hold just one concept. `text` starts at `offset`."""
    if uncoded := [mention for mention in mentions if not mention.code]:
        labeler_of(preannotator(study)).vocabulary.add_codes(uncoded, text, offset)
