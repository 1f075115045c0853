import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError

from annotator.audit.recording import audit
from annotator.common import commands
from annotator.server import backups
from assertion import InputError


class Command(commands.Command):
    help = "Copy every study and account to one file. The server may go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        # A nightly backup of the wrong, empty folder must not look like a success.
        if not backups.has_tables():
            raise InputError(f"There is nothing to back up in {settings.DATA_DIR}. Is PERTINENT_DATA set?")
        if file.is_dir() or file.resolve().parent == settings.DATA_DIR:
            raise InputError("Name a file for the backup, outside the data folder.")
        if file.exists() and not overwrite:
            raise InputError(f"{file} exists already. Choose another name, or add --overwrite.")
        try:
            backups.back_up(file)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Can't write {file}: {getattr(error, 'strerror', error)}") from None
        try:
            audit(None, "made backup")
        except DatabaseError:  # a full disk must not fail a backup to another disk
            self.stderr.write("The audit log could not record this backup.")
        self.stdout.write(f"Backed up to {file}. It holds the notes, so keep it as safe as they are.")
