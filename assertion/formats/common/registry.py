"""The table of formats. A format's module is imported only when it is used."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from assertion.errors import InputError


class Format(NamedTuple):
    description: str
    can_write: bool
    suffix: str  # of an export that is one file
    module: str  # has read(reading), and write(documents, output) if it can write
    reads: tuple[str, ...]  # the suffixes that it takes from a folder or zip
    has_flags: bool = False  # whether its labels need a first pass, to find those that mark only exceptions


FORMATS = {
    "text": Format("Notes as .txt and .docx files", False, ".zip", "text", (".txt", ".text", ".docx")),
    "jsonl": Format("JSON Lines, the exchange format", True, ".jsonl", "jsonl", (".jsonl", ".ndjson", ".json")),
    "csv": Format("CSV table", True, ".csv", "spreadsheet", (".csv",)),
    "tsv": Format("Tab-separated table", True, ".tsv", "spreadsheet", (".tsv", ".tab")),
    "xlsx": Format("Excel workbook", True, ".xlsx", "spreadsheet", (".xlsx", ".xlsm")),
    "parquet": Format("Parquet table", True, ".parquet", "spreadsheet", (".parquet",)),
    "brat": Format("brat standoff", True, ".zip", "brat", (".txt", ".ann")),
    "bioc": Format("BioC XML", True, ".xml", "bioc", (".xml", ".json"), has_flags=True),
    "bioc-json": Format("BioC JSON", True, ".json", "bioc", (".xml", ".json"), has_flags=True),
    "label-studio": Format("Label Studio JSON", True, ".json", "label_studio", (".json",), has_flags=True),
    "inline": Format("Text with <CONDITION> tags", True, ".zip", "inline", (".txt",)),
    "negex-kit": Format("NegEx/ConText test kit", False, ".txt", "negex_kit", (".txt", ".tsv", ".csv")),
    "ehost": Format("eHOST project", False, ".zip", "ehost", (".txt", ".xml"), has_flags=True),
    "medcattrainer": Format("MedCATtrainer export", False, ".json", "medcattrainer", (".json",), has_flags=True),
    "i2b2": Format("i2b2 2010 .con and .ast files", False, ".zip", "i2b2", (".txt", ".con", ".ast")),
    "inception": Format(
        "INCEpTION project, or UIMA XMI", False, ".zip", "inception", (".xmi", ".zip", ".json"), has_flags=True
    ),
    "medtator": Format("MedTator XML", False, ".zip", "medtator", (".xml",), has_flags=True),
    "doccano": Format("doccano JSON Lines", False, ".jsonl", "doccano", (".jsonl", ".json")),
    "pubtator": Format("PubTator", False, ".txt", "pubtator", (".txt", ".pubtator")),
    "omop": Format("OMOP: NOTE in, NOTE_NLP out", True, ".csv", "omop", (".csv", ".tsv", ".xlsx", ".parquet")),
}
READABLE = list(FORMATS)
WRITABLE = [name for name, format in FORMATS.items() if format.can_write]


def module_of(format: str, among: list[str]) -> ModuleType:
    if format not in among:
        raise InputError(f"the format must be one of {', '.join(among)}, not “{format}”")
    return import_module(f"assertion.formats.{FORMATS[format].module}")
