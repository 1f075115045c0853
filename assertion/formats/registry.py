"""The table of formats. A format's module is imported only when it is used."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from assertion.errors import InputError


class Format(NamedTuple):
    description: str
    can_read: bool
    can_write: bool
    suffix: str  # of an export that is one file
    module: str  # has read(job), write(documents, output), or both
    reads: tuple[str, ...]  # the suffixes that it takes from a folder or zip


FORMATS = {
    "text": Format("Notes as .txt and .docx files", True, False, ".zip", "text", (".txt", ".text", ".docx")),
    "jsonl": Format("JSON Lines, the exchange format", True, True, ".jsonl", "jsonl", (".jsonl", ".ndjson", ".json")),
    "csv": Format("CSV table", True, True, ".csv", "spreadsheet", (".csv",)),
    "tsv": Format("Tab-separated table", True, True, ".tsv", "spreadsheet", (".tsv", ".tab")),
    "xlsx": Format("Excel workbook", True, True, ".xlsx", "spreadsheet", (".xlsx", ".xlsm")),
    "brat": Format("brat standoff", True, True, ".zip", "brat", (".txt", ".ann")),
    "bioc": Format("BioC XML", True, True, ".xml", "bioc", (".xml", ".json")),
    "bioc-json": Format("BioC JSON", True, True, ".json", "bioc", (".xml", ".json")),
    "label-studio": Format("Label Studio JSON", True, True, ".json", "label_studio", (".json",)),
    "inline": Format("Text with <CONDITION> tags", True, True, ".zip", "inline", (".txt",)),
    "negex-kit": Format("NegEx/ConText test kit", True, False, ".txt", "negex_kit", (".txt", ".tsv", ".csv")),
    "ehost": Format("eHOST project", True, False, ".zip", "ehost", (".txt", ".xml")),
    "medcattrainer": Format("MedCATtrainer export", True, False, ".json", "medcattrainer", (".json",)),
    "omop": Format("OMOP: NOTE in, NOTE_NLP out", True, True, ".csv", "omop", (".csv", ".tsv", ".xlsx")),
}
READABLE = [name for name, format in FORMATS.items() if format.can_read]
WRITABLE = [name for name, format in FORMATS.items() if format.can_write]


def module_of(format: str, among: list[str]) -> ModuleType:
    if format not in among:
        raise InputError(f"the format must be one of {', '.join(among)}, not “{format}”")
    return import_module(f"assertion.formats.{FORMATS[format].module}")
