"""Formats that we recognise and refuse, so that they aren't misread as plain notes or as having no labels."""

import re

from assertion.errors import InputError

AS_TEXT = "save the notes as .txt or .docx"
AS_TABLE = "save it as .csv, .xlsx or .parquet"
AS_XMI = "export it as UIMA CAS XMI"
AS_JSONL = "convert it to the exchange format"

BY_SUFFIX = {
    suffix: advice
    for suffixes, advice in {
        ".pdf .doc .rtf .odt .pages .html .htm": AS_TEXT,
        ".xls .xlsb .ods .numbers .sav .dta .sas7bdat .rds .rdata .feather .arrow .pkl .pickle": AS_TABLE,
        ".gz .tar .tgz .bz2 .xz .7z .rar": "unpack it, or pack it as a .zip",
        ".spacy .conll .conllu .bio .iob .a1 .a2": AS_JSONL,
        ".ser .bcas": AS_XMI,
    }.items()
    for suffix in suffixes.split()
}
BY_START = {
    r"\A#FORMAT=WebAnno": ("WebAnno TSV", AS_XMI),
    r'\A\{\s*"%(TYPES|HEADER|FEATURE_STRUCTURES)"': ("UIMA CAS JSON", AS_XMI),
    r"\A-DOCSTART-|\A(\S+([ \t]\S+){0,2}[ \t](O|[BI]-\S+)\s*\n){5}": ("CoNLL", AS_JSONL),
    r'\A\{.*"_task_hash"\s*:': ("a Prodigy export", AS_JSONL),
    r'\A\{\s*"resourceType"\s*:': ("FHIR", AS_TEXT),
    r"\AMSH\|\^~": ("HL7 version 2", AS_TEXT),
    r"\A\{\\rtf": ("RTF", AS_TEXT),
    r"\A%PDF-": ("PDF", AS_TEXT),
    r"\A(<\?[^>]*>\s*)*<ClinicalDocument\b": ("HL7 CDA", AS_TEXT),
    r"\A(<\?[^>]*>\s*)*<GateDocument\b": ("GATE XML", AS_JSONL),
    r"\A(<\?[^>]*>\s*)*<data>\s*<(info|schema|annotations)\b": ("Anafora XML", AS_JSONL),
    # Such a table no longer says which mention a choice belongs to.
    r'\A(?=.*\bannotation_id\b)(?=.*\bannotator\b)[\w",;\t -]+\r?\n': (
        "Label Studio's CSV or TSV export",
        "export as JSON, or name the format to take its notes without their annotations",
    ),
}


def refuse_by_suffix(suffix: str, file: str) -> None:
    if suffix in BY_SUFFIX:
        raise InputError(f"{suffix} files can't be read; {BY_SUFFIX[suffix]}", file)


def refuse_by_start(start: str, file: str) -> None:
    for pattern, (name, advice) in BY_START.items():
        if re.match(pattern, start):
            raise InputError(f"this is {name}, which can't be read; {advice}", file)
