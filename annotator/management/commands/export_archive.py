from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common import commands
from annotator.common.progress import describe, progress_bar
from annotator.exchange.archive.writing import write_archive
from annotator.studies.access import command_access
from assertion.formats.common.outputs import is_stream


class Command(commands.Command):
    help = "Write a whole study as one file, which import_archive reads on any server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("file", metavar="FILE", help="the zip to write")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["file"])
        with progress_bar(" rows") as progress:
            result = write_archive(command_access(options["study"]), path, progress)
        (self.stderr if is_stream(path) else self.stdout).write(describe(result), style_func=str)
