"""Telling whether Pertinent's code has changed, which its version number shows only from one release to the next."""

import hashlib
from functools import cache
from pathlib import Path

import annotator
import assertion


@cache
def code_digest() -> str:
    return digest_of_folders(Path(annotator.__file__).parent, Path(assertion.__file__).parent)


def digest_of_folders(*folders: Path) -> str:
    """The SHA-256 of their Python files, whichever line endings those were installed with."""
    sources = sorted(path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()
