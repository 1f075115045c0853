from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from annotator.common import commands
from annotator.studies.deleting import was_deleted


class StudyCommand(commands.Command):
    """The base of the commands that work on a STUDY, which someone may delete while they run."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        began = timezone.now()
        try:
            return super().execute(*args, **options)
        finally:
            if was_deleted(options["study"], since=began):
                raise CommandError(f"The study {options['study']} was deleted while this ran. Nothing of it is kept.")
