"""Find findings and diseases in clinical text, and say whether each is present, when, and in whom."""

from assertion.errors import InputError
from assertion.records import ATTRIBUTES, Cue, Document, Mention
from assertion.version import __version__

__all__ = ["ATTRIBUTES", "Cue", "Document", "InputError", "Mention", "__version__"]
