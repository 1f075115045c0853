"""Which column of a table of terms plays which role."""

import re
from collections.abc import Mapping, Sequence

from assertion.errors import InputError
from assertion.formats.common.columns import column_key
from assertion.formats.common.synonyms import fold
from assertion.formats.common.tables import Row

Places = dict[str, list[int]]  # by role. Only synonyms and abbreviations may have several columns.

# For each role, the likeliest name first.
_NAMES = {
    role: names.split()
    for role, names in {
        "term": "term terms text phrase str literal preferredterm preferredlabel keyword keywords searchterm"
        " searchterms fsn fullyspecifiedname",
        "code": "code cui conceptcode icd10 icd10code icd10cm icdcode snomedcode sctid conceptid classid",
        "concept": "concept conceptname phenotype",
        "synonyms": "synonyms synonym aliases alias variants",
        "abbreviations": "abbreviations abbreviation acronyms acronym",
        "match_case": "matchcase casesensitive exactcase",
        "version": "formatversion",
    }.items()
}
_VAGUE = ["name", "label", "description", "id"]
# These words may be terms themselves, so they count as a header only in the first row, or beside a known name.
_SUBJECTS = ["finding", "condition", "diagnosis", "disease", "symptom"]
HEADER_NAMES = [name for names in _NAMES.values() for name in names] + _VAGUE

# A heading that is no known name is told by its words, in this order: "ICD-10 description" holds no codes.
_BY_WORDS = {
    role: re.compile(pattern)
    for role, pattern in {
        "other": r"\b(definition|comments?|notes?|system|type|version|language|module|parent|row|status)\b",
        "abbreviations": r"\b(abbr\w*|acronyms?|short forms?)\b",
        "synonyms": r"\b(synonyms?|alias(es)?|variants?|also known|(other|alternat\w+) (names?|terms?|spellings?))\b",
        "description": r"\b(desc|description|title|display)$",
        "term": r"\b(terms?|phrases?|keywords?|names?|labels?|text)$",
        "code": r"\b(codes?|cui|sctid|icd\w*|snomed\w*|sct|umls|loinc|rxcui|rxnorm|hpo|mesh|meddra|cpt|ctv3|icpc)\b",
        "id": r"\b(id|identifier)$",
    }.items()
}
_CODE = re.compile(r"\S*\d\S*")


def _role_by_words(heading: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading).lower()))
    return next((role for role, pattern in _BY_WORDS.items() if pattern.search(words)), None)


def header_index(head: Sequence[Row], chosen: Mapping[str, str]) -> int | None:
    """Which of the first rows is the header. The rows above it are a title."""
    known = {*HEADER_NAMES, *_SUBJECTS, *map(fold, filter(None, chosen.values()))}
    widths = [sum(map(bool, row.cells)) for row in head]
    for index, row in enumerate(head):
        if index and widths[index] <= max(widths[:index]):
            continue
        if any(column_key(cell) in known or fold(cell) in known for cell in row.cells):
            return index
        # "Full term" next to a code is a row of data, but a row with "ICD-10 code" in it is always a header.
        roles = {_role_by_words(cell) for cell in row.cells} - {None, "other"}
        if widths[index] > 1 and ("code" in roles or (roles and not unnamed_places(head[index:]))):
            return index
    return None


def unnamed_places(rows: Sequence[Row]) -> Places | None:
    """The roles in a table with no header, if it has two columns and exactly one holds nothing but codes."""
    if any(len(row.cells) != 2 for row in rows):
        return None
    codes = [i for i in (0, 1) if all(_CODE.fullmatch(row.cells[i].strip()) for row in rows)]
    return {"term": [1 - codes[0]], "code": codes} if len(codes) == 1 else None


def named_places(header: Sequence[str], rows: Sequence[Row], chosen: Mapping[str, str], file: str) -> Places:
    """Each role's columns: the user's choice, else a known heading, else a guess from the heading and first `rows`."""
    keys, by_words = [column_key(cell) for cell in header], [_role_by_words(cell) for cell in header]
    places = {role: [_place(header, name, file)] if name else [] for role, name in chosen.items()}

    def free(found: list[int]) -> list[int]:
        return [i for i in dict.fromkeys(found) if not any(i in taken for taken in places.values())]

    def named(names: Sequence[str]) -> list[int]:
        return [i for name in names for i, key in enumerate(keys) if key == name]

    def worded(role: str) -> list[int]:
        return [i for i, each in enumerate(by_words) if each == role and keys[i] not in _NAMES["concept"]]

    def cells(place: int) -> list[str]:
        return [cell for row in rows if place < len(row.cells) and (cell := row.cells[place].strip())]

    def take(role: str, found: list[int], most: int | None = 1) -> None:
        if role not in chosen and not places.get(role):
            places[role] = free(found)[:most]

    take("version", named(_NAMES["version"]))
    take("match_case", named(_NAMES["match_case"]))
    take("term", named(_NAMES["term"]))
    ids = [i for i in worded("id") if not _are_row_numbers(cells(i))]
    take("code", named(_NAMES["code"]) + worded("code") + ids)
    for role in "synonyms", "abbreviations":
        take(role, named(_NAMES[role]) + worded(role), None)
    concepts = named(_NAMES["concept"] + _SUBJECTS)
    take("term", named(["name", "label"]) + worded("term") + concepts)
    # In a list of codes, "description" is the term. It is not if it reads like prose and another column could be.
    unknown = free([i for i, role in enumerate(by_words) if role is None and cells(i)])
    take("term", [i for i in worded("description") if not (unknown and _is_prose(cells(i)))])
    take("concept", concepts)
    if not places["term"] and "term" not in chosen:
        places["term"] = [places[role].pop(0) for role in ["synonyms"] if places[role]]
    return {role: found for role, found in places.items() if found}


def _place(header: Sequence[str], name: str, file: str) -> int:
    for same in str.strip, fold, column_key:
        if same(name) in (names := [same(cell) for cell in header]):
            return names.index(same(name))
    raise InputError(f"there is no column “{name}”; the columns are {listed(header)}", file)


def listed(header: Sequence[str]) -> str:
    return ", ".join(f"“{name[:30]}”" for name in header[:20] if name)


def _are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether the cells are small whole numbers that start at 0 or 1 and only rise, with or without gaps."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    return len(numbers) == len(cells) > 0 and numbers[0] <= 1 and numbers == sorted(set(numbers))


def _is_prose(cells: Sequence[str]) -> bool:
    return 2 * sum(cell.count(" ") > 3 or cell.endswith(".") for cell in cells) >= len(cells)
