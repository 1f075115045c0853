from argparse import ArgumentParser
from typing import Any

from annotator.common.progress import progress_bar
from annotator.exchange.undoing import undo_import
from annotator.studies import commands, erasing
from annotator.studies.access import command_access


class Command(commands.StudyCommand):
    help = "Undo an import that nobody has worked on. Without a NUMBER, this lists the study's imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("number", metavar="NUMBER", type=int, nargs="?")

    def handle(self, *args: Any, **options: Any) -> None:
        access = command_access(options["study"])
        if options["number"] is None:
            lines = [
                f"{each.pk}  {each.created_at:%Y-%m-%d %H:%M}  {each.file} as {each.layer}: "
                f"{each.done:,} of {each.total:,} records are in"
                for each in access.study.imports.order_by("pk")
            ]
            self.stdout.write("\n".join(lines) or "This study has no import to undo.")
            return
        with progress_bar(" batches") as progress:
            self.stdout.write(undo_import(access, progress, options["number"])["message"])
        erasing.wipe_now()
