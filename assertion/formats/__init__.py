"""Read and write notes and labels in other tools' formats: one module a format, all to and from the same records."""

from assertion.formats.decoding import decode
from assertion.formats.labels import LABEL_TARGETS, UnmappedLabelsError
from assertion.formats.options import COLUMN_ROLES, ReadOptions, add_read_arguments, options_from
from assertion.formats.previewing import Preview, preview
from assertion.formats.reading import read
from assertion.formats.registry import FORMATS, Format
from assertion.formats.summary import Summary
from assertion.formats.writing import write

__all__ = [
    "COLUMN_ROLES",
    "FORMATS",
    "LABEL_TARGETS",
    "Format",
    "Preview",
    "ReadOptions",
    "Summary",
    "UnmappedLabelsError",
    "add_read_arguments",
    "decode",
    "options_from",
    "preview",
    "read",
    "write",
]
