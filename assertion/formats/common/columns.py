"""Which column plays which role."""

import hashlib
from collections.abc import Mapping, Sequence

from assertion.errors import InputError
from assertion.formats.common.synonyms import COLUMNS, fold


def without_remark(name: str) -> str:
    """A column's name without a remark in brackets, as in "Status (present or absent)"."""
    return name.replace("（", "(").partition("(")[0].strip() or name


def column_key(name: str) -> str:
    return fold(without_remark(name))


def choose_columns(
    header: Sequence[str], roles: Sequence[str], chosen: Mapping[str, str], preferred: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Role -> column: the user's choice, else the format's own name, else a synonym. No column has two roles.

    A role is missing if there is no such column, or if the user chose none.
    """
    exact = {fold(name): name for name in reversed(header)} | {name: name for name in header}
    loose = {column_key(name): name for name in reversed(header)} | exact
    columns: dict[str, str] = {}
    for role in roles:
        if wanted := chosen.get(role):
            name = exact.get(wanted) or loose.get(fold(wanted))
            columns |= {role: name} if name else {}
    for role in roles:
        if role not in chosen:
            names = (loose.get(key) for key in [(preferred or {}).get(role, ""), *COLUMNS[role]])
            name = next((name for name in names if name and name not in columns.values()), None)
            columns |= {role: name} if name else {}
    return {role: columns[role] for role in roles if role in columns}


def require_columns(
    header: Sequence[str],
    columns: Mapping[str, str],
    chosen: Mapping[str, str],
    roles: Sequence[str],
    file: str,
    needs_text: bool = True,
) -> None:
    """Refuse a file that has no column for the text, or lacks one that the user named."""
    listed = ", ".join(f"“{name[:30]}”" for name in header[:20]) or "none"
    for role in roles:
        if chosen.get(role) and role not in columns:
            raise InputError(f"there is no column “{chosen[role]}”; the columns are {listed}", file)
    if needs_text and "text" not in columns:
        raise InputError(f"choose the column for the note's text from {listed} (in a command, --text-column)", file)


def made_up_id(*content: object) -> str:
    """An id for a note that has none. Unlike a row number, it is the same in every file that holds the note."""
    return "note-" + hashlib.sha256("\0".join(map(str, content)).encode()).hexdigest()[:12]
