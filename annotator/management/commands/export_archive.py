from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.exchange.archive.writing import write_archive
from annotator.server.processes import note_draft
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from assertion.formats.common.outputs import is_stream


class Command(StudyCommand):
    help = "Write a whole study as one file, which import_archive reads on any server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("file", metavar="FILE", help="the zip to write")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["file"])
        note_draft(path)
        with progress_bar(" rows") as progress:
            result = write_archive(command_access(options["study"]), path, progress)
        (self.stderr if is_stream(path) else self.stdout).write(describe(result), style_func=str)
