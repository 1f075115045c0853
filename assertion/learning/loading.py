"""Reading a model file, whether the model builds on rules or on `neural`."""

from os import PathLike

from assertion.errors import InputError
from assertion.learning.model import Model
from assertion.learning.neural.engine import Neural
from assertion.learning.storage import read_model
from assertion.rules import RuleSet


def load_model(path: str | PathLike[str]) -> Model:
    """Nothing in the file is ever run, and a damaged one raises InputError."""
    base, heads, weights, report, digests = read_model(path)
    if isinstance(base, RuleSet):
        return Model(base, heads, weights, report, digests)
    if base != Neural.builtin().fingerprint:
        cause = f"this model builds on the neural weights {base[:16]!r}, which need a later release of Pertinent"
        raise InputError(cause, str(path))
    from assertion.learning.neural.adapted import AdaptedModel  # here, so that a model on rules runs without NumPy

    return AdaptedModel(Neural.builtin().rules, heads, weights, report, digests)
