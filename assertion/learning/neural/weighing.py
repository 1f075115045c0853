"""How `neural` weighs three opinions of a mention: the rules', the screen's and the encoder's.

The screen is a linear model. It is about thirty times as quick as the encoder, which therefore reads only the sentences
in which the screen is unsure of something. Every array here has a row for each mention and a column for each value.
"""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np

from assertion.learning.model import HEAD_START, Model, overrule
from assertion.learning.neural import MIXING, NEURAL
from assertion.learning.neural.passages import passages
from assertion.records import ATTRIBUTES, Mention
from assertion.stats.arrays import Bools, Floats

if TYPE_CHECKING:
    from assertion.learning.neural.encoder import Encoder

_EDGES = accumulate(map(len, ATTRIBUTES.values()), initial=0)
COLUMNS = {name: slice(*edges) for name, edges in zip(ATTRIBUTES, pairwise(_EDGES), strict=True)}
OPINIONS = ("rules", "screen", "encoder", "bias")


class Mixing(TypedDict):
    """Each opinion's weight in each column, for the mentions that the encoder read and for the rest."""

    sure: dict[str, float]  # by attribute, the chance at which the screen is sure of a label
    read: dict[str, list[float]]
    unread: dict[str, list[float]]


class Opinions(NamedTuple):
    scores: Floats  # a layer for each of OPINIONS
    read: Bools  # whether the encoder's opinion counts for each mention
    vectors: Floats


class Weighed(NamedTuple):
    log_chances: Floats
    vectors: Floats

    def settle(self, mentions: Sequence[Mention]) -> None:
        """Replace the rules' labels on the mentions with the likeliest ones, and set each label's confidence."""
        for mention, chances in zip(mentions, np.exp(self.log_chances).tolist(), strict=True):
            mention.confidence = {}
            for attribute, columns in COLUMNS.items():
                best = max(own := chances[columns])
                mention.confidence[attribute] = round(best, 4)
                overrule(mention, attribute, ATTRIBUTES[attribute][own.index(best)], NEURAL)


def one_hot(mentions: Sequence[Mention]) -> Floats:
    """1 for each label that a mention has, and 0 elsewhere."""
    pairs = [(name, value) for name, values in ATTRIBUTES.items() for value in values]
    return np.array([[mention.get(name) == value for name, value in pairs] for mention in mentions], dtype=float)


def normalized(scores: Floats) -> Floats:
    """Scores as the logarithms of chances that add up to 1 within each attribute."""
    parts = (scores[:, columns] for columns in COLUMNS.values())
    return np.hstack([part - np.logaddexp.reduce(part, axis=1, keepdims=True) for part in parts])


def screened(screen: Model, text: str, mentions: Sequence[Mention]) -> Floats:
    """The screen's log-chances for mentions that hold its rules' verdicts."""
    return normalized(HEAD_START * one_hot(mentions) + screen.scores(text, mentions))


def mix(opinions: Opinions, mixing: Mixing) -> Floats:
    read, unread = (np.array([weights[name] for name in OPINIONS]) for weights in (mixing["read"], mixing["unread"]))
    weights = np.where(opinions.read[:, None], read[:, None], unread[:, None])
    return normalized((weights * opinions.scores).sum(axis=0))


class Weigher(NamedTuple):
    screen: Model
    encoder: "Encoder"
    mixing: Mixing

    @classmethod
    def load(cls, folder: Path, screen: Model) -> "Weigher":
        from assertion.learning.neural.encoder import Encoder  # only here, so that training on rules doesn't load it

        return cls(screen, Encoder(folder), json.loads((folder / MIXING).read_bytes()))

    def opinions(self, text: str, mentions: Sequence[Mention], *, all_vectors: bool = False) -> Opinions:
        """The mentions hold the rules' verdicts. Without `all_vectors`, an unread mention's vector is zeros."""
        screen = screened(self.screen, text, mentions)
        chances, sure = np.exp(screen), self.mixing["sure"]
        unsure = np.any([chances[:, columns].max(axis=1) < sure[name] for name, columns in COLUMNS.items()], axis=0)
        read = np.zeros_like(unsure)
        chosen = []
        if all_vectors or unsure.any():
            for passage in passages(text, [mention.span for mention in mentions], self.screen.rules):
                read[passage.mentions] = wanted = unsure[passage.mentions].any()
                if wanted or all_vectors:
                    chosen.append(passage)
        scores, vectors = self.encoder.read(chosen, len(mentions))
        layers = [one_hot(mentions), screen, normalized(scores) * read[:, None], np.ones_like(screen)]
        return Opinions(np.stack(layers), read, vectors)

    def weigh(self, text: str, mentions: Sequence[Mention], *, all_vectors: bool = False) -> Weighed:
        opinions = self.opinions(text, mentions, all_vectors=all_vectors)
        return Weighed(mix(opinions, self.mixing), opinions.vectors)
