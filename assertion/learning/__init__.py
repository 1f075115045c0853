"""Learn from a gold standard: the 2012 paper's experiment, our own model, and cues for the rules.

Each name loads its module on first use, so that labelling with a model imports neither NumPy nor scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assertion.learning.experiment import run_experiment
    from assertion.learning.model import Model, certainty
    from assertion.learning.proposals import Proposal, propose_cues
    from assertion.learning.tasks import check_experiment
    from assertion.learning.training import check_training, train

_MODULES = {
    "Model": "model",
    "certainty": "model",
    "Proposal": "proposals",
    "propose_cues": "proposals",
    "check_experiment": "tasks",
    "run_experiment": "experiment",
    "check_training": "training",
    "train": "training",
}
__all__ = [
    "Model",
    "Proposal",
    "certainty",
    "check_experiment",
    "check_training",
    "propose_cues",
    "run_experiment",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
