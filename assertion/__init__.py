"""Find findings and diseases in clinical text, and say whether each is present, when, and in whom."""

from assertion.errors import InputError
from assertion.labeler import ALGORITHMS, Engine, Labeler
from assertion.pipelines.frames import label_table
from assertion.records import ATTRIBUTES, Cue, Document, Mention, Quote
from assertion.rules import DEFAULT_ALGORITHM
from assertion.schema import STANDARD, Attribute, Question, Schema
from assertion.version import __version__

__all__ = [
    "ALGORITHMS",
    "ATTRIBUTES",
    "DEFAULT_ALGORITHM",
    "STANDARD",
    "Attribute",
    "Cue",
    "Document",
    "Engine",
    "InputError",
    "Labeler",
    "Mention",
    "Question",
    "Quote",
    "Schema",
    "__version__",
    "label_table",
]
