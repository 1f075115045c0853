"""The fine-tuned encoder, run by onnxruntime."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from assertion.learning.neural import GRAPH, TOKENIZER
from assertion.learning.neural.passages import Passage, tokenize
from assertion.stats.arrays import Floats

# By default onnxruntime reports its use to Microsoft, from the moment that it is imported. Its Privacy.md gives this
# variable for most builds, and disable_telemetry_events for the rest.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()


class Encoder:
    """Turns each mention into a vector, and scores each value of each standard attribute. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a passage is too short to gain from threads; --jobs uses more cores
        # The higher levels join Add and LayerNormalization into one operator, which takes three times as long.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._columns, self.width = (output.shape[1] for output in self._session.get_outputs())

    def read(self, passages: Iterable[Passage], count: int) -> tuple[Floats, Floats]:
        """The scores and the vector of each of `count` mentions, or zeros for one that is in none of the passages.

        Passages run one at a time, because the 8-bit arithmetic takes its scale from all that is in a batch.
        """
        scores, vectors = np.zeros((count, self._columns)), np.zeros((count, self.width))
        for passage in passages:
            ids, parts, spans = tokenize(passage, self._tokenizer)
            given = {"ids": np.array([ids], dtype=np.int64), "parts": np.array([parts], dtype=np.int64)}
            token_scores, token_vectors = self._session.run(None, given)
            for index, (start, end) in zip(passage.mentions, spans, strict=True):
                scores[index] = token_scores[start:end].mean(axis=0)
                vectors[index] = token_vectors[start:end].mean(axis=0)
        return scores, vectors
