"""`neural`, adapted to a site: weights that correct its scores, and that label the site's own attributes.

The encoder stays as it is. The weights are a linear model's, over the usual clues and the encoder's vectors.
"""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from os import PathLike

import numpy as np

from assertion.learning.evidence import BUCKETS
from assertion.learning.model import UNITS, Model, decide, overrule
from assertion.learning.neural.engine import Neural
from assertion.learning.neural.weighing import COLUMNS, Weighed
from assertion.learning.storage import write_model
from assertion.records import ATTRIBUTES, Mention
from assertion.stats.arrays import Floats

_VECTOR_LENGTH = 4.0  # sets how much the encoder's vectors count against the clues


def weigh(text: str, mentions: Sequence[Mention]) -> Weighed:
    """`neural`'s scores and normalised vectors for mentions that its rules have labelled."""
    log_chances, vectors = Neural.builtin().weigher.weigh(text, mentions, all_vectors=True)
    return Weighed(log_chances, _VECTOR_LENGTH * vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def starting_scores(log_chances: Floats, attribute: str, values: Sequence[str]) -> Floats:
    """`neural`'s scores, or zeros for a site's own attribute, whose first value is then the one to overrule."""
    return log_chances[:, COLUMNS[attribute]] if attribute in COLUMNS else np.zeros((len(log_chances), len(values)))


class AdaptedModel(Model):
    slow = True

    @property
    def attributes(self) -> tuple[str, ...]:
        return (*ATTRIBUTES, *(head.attribute for head in self.heads if head.attribute not in ATTRIBUTES))

    def relabel(self, text: str, mentions: list[Mention]) -> list[Mention]:
        if not mentions:
            return mentions
        weighed = weigh(text, mentions)
        corrections = self.scores(text, mentions) + weighed.vectors @ self._vector_weights
        weighed.settle(mentions)
        edges = np.cumsum([len(head.values) for head in self.heads])
        for head, correction in zip(self.heads, np.hsplit(corrections, edges[:-1]), strict=True):
            start = starting_scores(weighed.log_chances, head.attribute, head.values)
            for mention, scores, verdict in zip(mentions, (start + correction).tolist(), start.argmax(1), strict=True):
                label, odds = decide(scores, int(verdict), head.overrules)
                overrule(mention, head.attribute, head.values[label], self.name)
                mention.confidence = {**(mention.confidence or {}), head.attribute: head.confidence(odds)}
        return mentions

    @cached_property
    def _vector_weights(self) -> Floats:
        """The weights of the encoder's vector, which `weights` holds under the keys from BUCKETS up."""
        zeros = (0,) * sum(len(head.values) for head in self.heads)
        places = range(BUCKETS, BUCKETS + Neural.builtin().weigher.encoder.width)
        return np.array([self.weights.get(place, zeros) for place in places]) / UNITS

    @cached_property
    def fingerprint(self) -> str:
        content = (Neural.builtin().fingerprint, [tuple(head) for head in self.heads], sorted(self.weights.items()))
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]

    def save(self, path: str | PathLike[str]) -> None:
        write_model(path, (Neural.builtin().fingerprint, self.heads, self.weights, self.report, self.digests))

    def __repr__(self) -> str:
        return f"<Model {self.fingerprint} on neural>"
