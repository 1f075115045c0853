"""Learn from a gold standard: a model, cues for the rules, and the 2012 paper's experiment.

Each name loads its module on first use, so that labelling with a model imports neither NumPy nor scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assertion.learning.loading import load_model
    from assertion.learning.model import Model, certainty
    from assertion.learning.proposals import Proposal, propose_cues
    from assertion.learning.training import check_training, train
    from assertion.papers.grounding.experiment import run_experiment
    from assertion.papers.grounding.tasks import check_experiment

_MODULES = {
    "Model": "learning.model",
    "certainty": "learning.model",
    "load_model": "learning.loading",
    "Proposal": "learning.proposals",
    "propose_cues": "learning.proposals",
    "check_experiment": "papers.grounding.tasks",
    "run_experiment": "papers.grounding.experiment",
    "check_training": "learning.training",
    "train": "learning.training",
}
__all__ = [
    "Model",
    "Proposal",
    "certainty",
    "check_experiment",
    "check_training",
    "load_model",
    "propose_cues",
    "run_experiment",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"assertion.{_MODULES[name]}"), name)
