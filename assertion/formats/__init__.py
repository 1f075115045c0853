"""Read and write notes and labels in other tools' formats: one module a format, all to and from the same records."""

from assertion.formats.common.decoding import decode
from assertion.formats.common.labels import LABEL_TARGETS, UnmappedLabelsError, label_targets
from assertion.formats.common.options import COLUMN_ROLES, ReadOptions, add_read_arguments, options_from
from assertion.formats.common.outputs import write
from assertion.formats.common.previewing import Preview, preview
from assertion.formats.common.quotes import align_quotes
from assertion.formats.common.reading import read
from assertion.formats.common.registry import FORMATS, Format
from assertion.formats.common.schema_file import load_schema
from assertion.formats.common.summary import Summary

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
    "align_quotes",
    "decode",
    "label_targets",
    "load_schema",
    "options_from",
    "preview",
    "read",
    "write",
]
