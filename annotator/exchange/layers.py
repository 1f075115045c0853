"""Whose labels a file holds, or an export is to hold."""

from dataclasses import dataclass
from enum import StrEnum

from assertion import InputError


class LayerKind(StrEnum):
    NOTES = "notes"  # texts and spans alone
    RATER = "rater"
    GOLD = "gold"
    RUN = "run"


@dataclass(frozen=True)
class Layer:
    """A rater layer with no name means every rater. A gold layer with a name means that release."""

    kind: LayerKind = LayerKind.NOTES
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else str(self.kind)

    @staticmethod
    def parse(text: str) -> "Layer":
        """The reverse of `str`."""
        kind, colon, name = text.partition(":")
        kind = kind.strip().lower()
        allowed = (
            [LayerKind.GOLD, LayerKind.RATER, LayerKind.RUN]
            if colon
            else [LayerKind.GOLD, LayerKind.RATER, LayerKind.NOTES]
        )
        if kind not in allowed or (colon and not name.strip()) or not name.isprintable():
            raise InputError(
                f"{text[:120]!r} is not a layer. Use gold, gold:RELEASE, rater:NAME, rater, run:NAME or notes."
            )
        return Layer(LayerKind(kind), name.strip())
