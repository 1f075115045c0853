"""Tell a format from the files' names and from how they start."""

import re
from collections import Counter
from contextlib import closing, suppress
from itertools import islice

from assertion.errors import InputError
from assertion.formats.common.columns import column_key
from assertion.formats.common.json_items import opening
from assertion.formats.common.registry import FORMATS
from assertion.formats.common.sources import Source, SourceFile
from assertion.formats.common.synonyms import COLUMNS, INLINE_TAG
from assertion.formats.common.tables import is_workbook, read_rows

TABLES = {suffix: name for name in ("csv", "tsv", "xlsx") for suffix in FORMATS[name].reads}
TEXTS = FORMATS["text"].reads
KNOWN = {suffix for format in FORMATS.values() for suffix in format.reads}
JSON_KEYS = {
    "projects": "medcattrainer",
    "documents": "bioc-json",
    "passages": "bioc-json",
    "data": "label-studio",
    "annotations": "label-studio",
    "predictions": "label-studio",
    "annotation_id": "label-studio",
}


def guess_format(source: Source) -> str:
    if source.single:
        return _of_file(source.entries[0])
    if any(entry.name.lower().endswith(".knowtator.xml") for entry in source.entries):
        return "ehost"
    suffixes = Counter(".txt" if entry.suffix in TEXTS else entry.suffix for entry in source.entries)
    if ".ann" in suffixes:
        return "brat"
    known = [entry for entry in source.entries if entry.suffix in KNOWN and entry.stem.lower() != "readme"]
    if not known:
        inner = "; unpack the zips within it" if ".zip" in suffixes else ""
        raise InputError(f"it holds no notes of a kind that can be read{inner}", source.name)
    commonest = max(known, key=lambda entry: suffixes[".txt" if entry.suffix in TEXTS else entry.suffix])
    if commonest.suffix not in TEXTS or len(known) == 1:
        return _of_file(commonest)
    texts = islice((entry for entry in known if entry.suffix == ".txt"), 50)
    return "inline" if any(INLINE_TAG.search(opening(entry)) for entry in texts) else "text"


def _of_file(entry: SourceFile) -> str:
    suffix = entry.suffix
    if suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    if suffix == ".docx":
        return "text"
    if suffix == ".ann":
        return "brat"
    if suffix in (".pdf", ".doc", ".rtf", ".gz", ".tar", ".tgz", ".7z", ".rar", ".parquet", ".ods"):
        raise InputError(f"{suffix} files can't be read; use .txt, .docx, .csv, .xlsx, .jsonl or a .zip", entry.label)
    if suffix in TABLES or is_workbook(entry):
        return _of_table(entry) or TABLES.get(suffix, "xlsx")
    start = opening(entry)
    if not start:
        raise InputError("the file is empty", entry.label)
    if suffix == ".json" or re.match(r'(\[\s*)?\{\s*"', start):
        return _of_json(start)
    if INLINE_TAG.search(start):
        return "inline"
    if re.search(r"<annotations\s+textSource", start):
        return "ehost"
    if suffix == ".xml" or start.startswith(("<?xml", "<collection")):
        return "bioc"
    # Excel saves tab-separated tables as .txt.
    if re.search("\t" if suffix in TEXTS else "[\t,;|]", start) and (table := _of_table(entry)):
        return table
    if suffix in TEXTS:
        return "text"
    raise InputError("the format can't be told from the file; name it", entry.label)


def _of_json(start: str) -> str:
    """By the keys of the first object."""
    import ijson

    depth = 0
    with suppress(ijson.JSONError, UnicodeError):  # the start of a file ends in mid-air
        for event, value in ijson.basic_parse(start.encode(), use_float=True):
            depth += (event == "start_map") - (event == "end_map")
            if event == "map_key" and depth == 1 and value in JSON_KEYS:
                return JSON_KEYS[value]
            if event == "end_map" and not depth:
                break
    return "jsonl"


def _of_table(entry: SourceFile) -> str | None:
    names = [name for names in COLUMNS.values() for name in names]
    if is_workbook(entry):
        return None  # opening one is slow, and the plain reader knows the other tables' columns too
    with closing(read_rows(entry, names)) as rows:
        try:
            cells, below = next(rows).cells, next(rows).cells
        except (StopIteration, InputError):
            return None
    header = set(map(column_key, cells))
    if {"sentence", "negationstatus"} <= header or {"reportno", "concept", "sentence", "negation"} <= header:
        return "negex-kit"
    if {"noteid", "personid", "notetext"} <= header:
        return "omop"
    plain = not header.isdisjoint(COLUMNS["text"]) and len(header.intersection(names)) > 1 and len(below) == len(cells)
    if plain and entry.suffix not in TABLES:
        return "tsv" if entry.suffix in TEXTS else "csv"
    return None
