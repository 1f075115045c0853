"""Reading a model file, whether the model builds on rules or on `neural`."""

from os import PathLike

from assertion.errors import InputError
from assertion.learning.model import Model
from assertion.learning.neural.engine import Neural
from assertion.learning.storage import read_model
from assertion.rules import RuleSet


def load_model(path: str | PathLike[str]) -> Model:
    """Nothing in the file is ever run, and a damaged one raises InputError."""
    base, heads, weights, report = read_model(path)
    if isinstance(base, RuleSet):
        return Model(base, heads, weights, report)
    if base != Neural.builtin().fingerprint:
        raise InputError("this model was adapted from another release's neural model; train it again", str(path))
    from assertion.learning.neural.adapted import AdaptedModel  # here, so that a model on rules runs without NumPy

    return AdaptedModel(Neural.builtin().rules, heads, weights, report)
