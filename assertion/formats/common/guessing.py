"""Tell a format from the files' names and from how they start."""

import re
from collections import Counter
from contextlib import closing, suppress
from itertools import islice

from assertion.errors import InputError
from assertion.formats.common import unread
from assertion.formats.common.columns import column_key
from assertion.formats.common.json_items import opening
from assertion.formats.common.parquet import is_parquet
from assertion.formats.common.registry import FORMATS
from assertion.formats.common.sources import Source, SourceFile
from assertion.formats.common.synonyms import COLUMNS, INLINE_TAG
from assertion.formats.common.tables import is_workbook, read_rows

TABLES = {suffix: name for name in ("csv", "tsv", "xlsx", "parquet") for suffix in FORMATS[name].reads}
TEXTS = FORMATS["text"].reads
KNOWN = {suffix for format in FORMATS.values() for suffix in format.reads} - {".zip"}
JSON_KEYS = {
    "projects": "medcattrainer",
    "documents": "bioc-json",
    "passages": "bioc-json",
    "data": "label-studio",
    "annotations": "label-studio",
    "completions": "label-studio",
    "predictions": "label-studio",
    "annotation_id": "label-studio",
}
BY_SUFFIX = {".ann": "brat", ".con": "i2b2", ".ast": "i2b2", ".xmi": "inception", ".pubtator": "pubtator"}
PUBTATOR = re.compile(r"[^|\s]+\|t\|")
MEDTATOR = re.compile(r"(<\?[^>]*>\s*)*<[^>]+>\s*<TEXT\b")
DOCCANO = re.compile(r'"labels?"\s*:\s*\[\s*\[\s*\d|"start_offset"\s*:|"Comments"\s*:\s*\[')
INCEPTION = re.compile(r"(.*/)?(exportedproject[^/]*\.json|(annotation|curation)/[^/]+/[^/]+\.zip)")


def guess_format(source: Source) -> str:
    if source.single:
        return _of_file(source.entries[0])
    if any(entry.name.lower().endswith(".knowtator.xml") for entry in source.entries):
        return "ehost"
    if any(INCEPTION.fullmatch(entry.name) for entry in source.entries):
        return "inception"
    suffixes = Counter(".txt" if entry.suffix in TEXTS else entry.suffix for entry in source.entries)
    if telling := next((format for suffix, format in BY_SUFFIX.items() if suffix in suffixes), None):
        return telling
    known = [entry for entry in source.entries if entry.suffix in KNOWN and entry.stem.lower() != "readme"]
    if not known:
        for entry in source.entries:
            unread.refuse_by_suffix(entry.suffix, entry.label)
        inner = "; unpack the zips within it" if ".zip" in suffixes else ""
        raise InputError(f"it holds no notes of a kind that can be read{inner}", source.name)
    if any(MEDTATOR.match(_start(entry)) for entry in islice((each for each in known if each.suffix == ".xml"), 1)):
        return "medtator"  # its files hold the notes, though these often lie beside them too
    commonest = max(known, key=lambda entry: suffixes[".txt" if entry.suffix in TEXTS else entry.suffix])
    if commonest.suffix not in TEXTS or len(known) == 1:
        return _of_file(commonest)
    texts = [(entry, _start(entry)) for entry in islice((entry for entry in known if entry.suffix == ".txt"), 50)]
    if any(INLINE_TAG.search(start) for _, start in texts):
        return "inline"
    if any(PUBTATOR.match(start) for _, start in texts):
        return "pubtator"
    for entry, start in texts[:1]:
        unread.refuse_by_start(start, entry.label)
    return "text"


def _start(entry: SourceFile) -> str:
    """How a file starts, or "" if it can't be read. That fault is reported later, when the file's turn comes."""
    with suppress(InputError):
        return opening(entry)
    return ""


def _of_file(entry: SourceFile) -> str:
    suffix = entry.suffix
    if suffix == ".docx":
        return "text"
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    if is_parquet(entry):
        return _of_table(entry) or "parquet"
    if suffix == ".parquet":
        raise InputError("this is not a Parquet file, or it is damaged", entry.label)
    if suffix != ".xls":  # some programs give that name to a table of text
        unread.refuse_by_suffix(suffix, entry.label)
    if is_workbook(entry):  # opening one is slow, and the plain reader knows the other tables' columns too
        return "xlsx"
    start = opening(entry)
    unread.refuse_by_start(start, entry.label)
    if suffix in TABLES:
        return _of_table(entry) or TABLES[suffix]
    if suffix in (".jsonl", ".ndjson"):
        return _of_records(start)
    if not start:
        raise InputError("the file is empty", entry.label)
    if suffix == ".json" or re.match(r'(\[\s*)?\{\s*"', start):
        return _of_json(start)
    if PUBTATOR.match(start):
        return "pubtator"
    if MEDTATOR.match(start):
        return "medtator"
    if INLINE_TAG.search(start):
        return "inline"
    if re.search(r"<annotations\s+textSource", start):
        return "ehost"
    if "<xmi:XMI" in start:
        return "inception"
    if suffix == ".xml" or start.startswith(("<?xml", "<collection")):
        return "bioc"
    # Excel saves tab-separated tables as .txt.
    if re.search("\t" if suffix in TEXTS else "[\t,;|]", start) and (table := _of_table(entry)):
        return table
    if suffix in TEXTS:
        return "text"
    raise InputError("the format can't be told from the file; name it", entry.label)


def _of_records(start: str) -> str:
    return "doccano" if DOCCANO.search(start) and not re.search(r'"mentions"\s*:', start) else "jsonl"


def _of_json(start: str) -> str:
    """Tell a JSON file's format by the keys of its first object."""
    import ijson

    depth = 0
    with suppress(ijson.JSONError, UnicodeError):  # only the start of the file is parsed, so the JSON is incomplete
        for event, value in ijson.basic_parse(start.encode(), use_float=True):
            depth += (event == "start_map") - (event == "end_map")
            if event == "map_key" and depth == 1 and value in JSON_KEYS:
                return JSON_KEYS[value]
            if event == "end_map" and not depth:
                break
    return _of_records(start)


def _of_table(entry: SourceFile) -> str | None:
    names = [name for names in COLUMNS.values() for name in names]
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
