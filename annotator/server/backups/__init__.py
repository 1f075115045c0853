"""Backups. A backup is in the database's native format, and the migrations recorded in it give its version."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection

from annotator.common import automatic_backups
from annotator.server.backups import postgresql, sqlite
from annotator.server.processes import note_draft
from assertion import InputError
from assertion.formats.common.outputs import draft_prefix

KINDS = {"sqlite": sqlite, "postgresql": postgresql}


def back_up(path: Path) -> None:
    """Write a consistent copy, while others go on working. The file appears whole or not at all."""
    with _draft_of(path) as draft:
        KINDS[connection.vendor].dump(draft)


def has_tables() -> bool:
    return bool(KINDS[connection.vendor].has_tables())


def restore(path: Path, *, overwrite: bool, replacing: AbstractContextManager[None]) -> Path | None:
    """Replace the database, inside `replacing`. Returns where the data that it held was put, if it held any."""
    kind = KINDS[connection.vendor]
    with path.open("rb") as stream:
        start = stream.read(16)
    if not start.startswith(kind.SIGNATURE):
        if any(start.startswith(other.SIGNATURE) for other in KINDS.values()):
            raise InputError(
                f"{path} is a backup of another kind of database than this {connection.display_name} one. "
                "To move between the two, export each study as an archive."
            )
        raise InputError(f"{path} is not a Pertinent backup.")
    with kind.checked(path) as backup:
        if kind.is_in_use():
            raise InputError("The database is in use. Stop every Pertinent server and worker, then restore.")
        kept = automatic_backups.path_before("restore") if kind.holds_data() else None
        if kept and not overwrite:
            raise InputError(
                "There are accounts or studies here already, so nothing was restored. Add --overwrite to replace them."
            )
        if kept:
            with _draft_of(kept) as draft:
                kind.set_aside(draft)
        with replacing:
            kind.replace_with(backup)
    return kept


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    note_draft(path)
    with TemporaryDirectory(dir=path.resolve().parent, prefix=draft_prefix(path)) as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        yield draft
        with draft.open("r+b") as stream:
            os.fsync(stream.fileno())
        draft.replace(path.resolve())
