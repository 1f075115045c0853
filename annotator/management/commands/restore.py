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
from annotator.server import backups, restoring
from annotator.server.tidying import tidy_deleted
from annotator.server.upgrading import prepare_database
from assertion import InputError


class Command(commands.Command):
    help = "Bring back every study and account from a backup. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the studies and accounts that are here")
        parser.add_argument(
            "--old-access", action="store_true", help="also undo later removals, revocations and changes of password"
        )

    def handle(self, *args: Any, file: Path, overwrite: bool, old_access: bool, **options: Any) -> None:
        safeguards = restoring.read_safeguards()
        try:
            kept = backups.restore(file, overwrite=overwrite, replacing=restoring.replacing(safeguards))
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
        notes = restoring.apply_safeguards(safeguards, old_access=old_access)
        audit(None, "restored backup", "with its old access" * old_access)
        restoring.mark_finished()
        tidy_deleted()
        self.stdout.write(
            f"Restored {file}." + (f" What was here before is kept for {KEPT_FOR.days} days, in {kept}" if kept else "")
        )
        self.stdout.write("\n".join(notes))
