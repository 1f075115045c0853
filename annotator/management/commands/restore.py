import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.cache import caches

from annotator.audit.recording import audit
from annotator.common import commands
from annotator.common.automatic_backups import KEPT_FOR
from annotator.jobs.models import ACTIVE, Job
from annotator.server import backups
from annotator.server.restoring import apply_safeguards, read_safeguards
from annotator.server.tidying import tidy_deleted
from annotator.server.upgrading import prepare_database
from assertion import InputError


class Command(commands.Command):
    help = "Bring back every study and account from a backup. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the studies and accounts that are here")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        safeguards = read_safeguards()
        try:
            kept = backups.restore(file, overwrite=overwrite)
        except OSError as error:
            raise InputError(f"Can't restore {file}: {error.strerror}. Nothing was changed.") from None
        prepare_database()
        # Uploads and exports are no part of a backup, and are filed under ids that may now mean other people.
        shutil.rmtree(settings.DATA_DIR / "transfers", ignore_errors=True)
        for cache in caches.all():  # they describe the studies that were here
            cache.clear()
        unfinished = Job.objects.filter(state__in=ACTIVE)
        unfinished.update(
            state=Job.State.FAILED, message="This was under way when the backup was made. Start it again."
        )
        notes = apply_safeguards(safeguards)
        audit(None, "restored backup")
        tidy_deleted()
        self.stdout.write(
            f"Restored {file}." + (f" What was here before is kept for {KEPT_FOR.days} days, in {kept}" if kept else "")
        )
        self.stdout.write("\n".join(notes))
