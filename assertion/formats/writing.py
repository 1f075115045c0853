"""Write any format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from assertion.formats.outputs import Output
from assertion.formats.registry import WRITABLE, module_of
from assertion.formats.sources import StrPath
from assertion.formats.summary import Summary
from assertion.records import Document


def write(documents: Iterable[Document], path: StrPath, format: str = "jsonl") -> Summary:
    """Stream documents to a path, which is left as it was if anything fails. Keep a note's raters next to each other.

    The summary's notes say what the format couldn't hold.
    """
    summary = Summary(format)
    module_of(format, WRITABLE).write(_counted(documents, summary), Output(Path(path), format, summary))
    summary.progress = 1.0
    return summary


def _counted(documents: Iterable[Document], summary: Summary) -> Iterator[Document]:
    for document in documents:
        summary.documents += 1
        summary.mentions += len(document.mentions or ())
        if summary.format != "jsonl":
            explained = sum(1 for mention in document.mentions or () if mention.cues or mention.confidence)
            summary.count("Mentions written without their cues and confidence, which only jsonl holds", explained)
        yield document
