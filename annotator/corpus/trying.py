"""Labelling pasted text. Nothing of it is stored or logged."""

from collections.abc import Sequence

from annotator.corpus.engines import labeler
from assertion import ALGORITHMS, DEFAULT_ALGORITHM, InputError, Mention

MAX_CHARACTERS = 50_000
MAX_SPANS = 10_000
DESCRIPTIONS = {
    "pertinent": "our own rules, and the default",
    "neural": "our rules and a small language model; slower, with fewer mistakes",
    "context": "ConText, as the 2012 paper uses it",
    "negex": "NegEx, as published in 2001; status only",
    "baseline": "the 2001 paper's baseline; status only",
}


def label_text(
    text: str, algorithm: str = DEFAULT_ALGORITHM, spans: Sequence[Sequence[int]] | None = None
) -> list[Mention]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters, and the limit here is {MAX_CHARACTERS:,}.")
    return labeler(algorithm).label(text, spans)


def compare_algorithms(text: str) -> dict[str, list[Mention]]:
    """Every built-in algorithm's labels on the same mentions, ours first."""
    ours = label_text(text)
    spans = [mention.span for mention in ours]
    others = {name: label_text(text, name, spans) for name in reversed(ALGORITHMS) if name != DEFAULT_ALGORITHM}
    return {DEFAULT_ALGORITHM: ours, **others}
