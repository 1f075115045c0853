"""`neural` as an `Engine`. NumPy, onnxruntime and the weights are loaded only when it first labels."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from assertion.learning.neural import FILES, NEURAL, SCREEN
from assertion.records import ATTRIBUTES, Mention
from assertion.rules import RuleSet

if TYPE_CHECKING:
    from assertion.learning.model import Model
    from assertion.learning.neural.weighing import Weigher

BUILT_IN = Path(__file__).parent / "data"


class Neural:
    """The built-in model, or the one in a folder that the recipe wrote.

    It has its own copy of the rules that it was trained with, so a change to the lexicon leaves it as it is.
    """

    name = NEURAL
    attributes = tuple(ATTRIBUTES)
    slow = True

    def __init__(self, folder: Path = BUILT_IN) -> None:
        self._folder = folder
        self._weigher: Weigher | None = None
        self._loading = Lock()

    @staticmethod
    @cache
    def builtin() -> "Neural":
        return Neural()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its weights and its copy of the rules."""
        whole = hashlib.sha256()
        for name in FILES:
            with (self._folder / name).open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()[:16]

    @cached_property
    def _screen(self) -> "Model":
        from assertion.learning.model import Model

        return Model.load(self._folder / SCREEN)

    @property
    def rules(self) -> RuleSet:
        return self._screen.rules

    @property
    def weigher(self) -> "Weigher":
        from assertion.learning.neural.weighing import Weigher

        with self._loading:  # or each thread would load its own copy
            self._weigher = self._weigher or Weigher.load(self._folder, self._screen)
        return self._weigher

    def label_many(self, notes: Sequence[tuple[str, list[Mention]]]) -> None:
        for text, mentions in notes:
            if mentions:
                self.rules.label(text, mentions)
                self.weigher.weigh(text, mentions).settle(mentions)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Neural.builtin, ()) if self._folder == BUILT_IN else (Neural, (self._folder,))

    def __repr__(self) -> str:
        return f"<Neural {self.fingerprint}>"
