"""Which column plays which role."""

from collections.abc import Mapping, Sequence

from assertion.formats.synonyms import COLUMNS, fold


def column_key(name: str) -> str:
    """A column's name without a remark in brackets, as in "Status (present or absent)"."""
    return fold(name.partition("(")[0] or name)


def choose_columns(
    header: Sequence[str], roles: Sequence[str], chosen: Mapping[str, str], preferred: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Role -> column: the user's choice, else the format's own name, else a synonym. No column has two roles.

    A role is missing if there is no such column, or if the user chose none.
    """
    exact = {fold(name): name for name in reversed(header)} | {name: name for name in header}
    loose = {column_key(name): name for name in reversed(header)} | exact
    columns = {}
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
