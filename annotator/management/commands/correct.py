from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.exchange.corrected_fields import CorrectedFields, read_fields
from annotator.exchange.correcting import correct_fields, preview_correction
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from assertion import InputError, formats
from assertion.errors import printable


class Command(StudyCommand):
    help = "Correct the notes' patients or other fields, keeping all work. Without --yes, this only shows the changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "path", metavar="PATH", type=Path, nargs="?", help="the corrected notes, or a table of their ids and fields"
        )
        parser.add_argument("--group-by", metavar="FIELD", default="", help="group the notes by this field from now on")
        parser.add_argument(
            "--split-afresh",
            action="store_true",
            help="let notes that this study has not tuned on leave the development part, to refill the test part",
        )
        parser.add_argument("--yes", action="store_true", help="go ahead")
        formats.add_read_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        access, path = command_access(options["study"]), options["path"]
        how = options["group_by"], options["split_afresh"]
        if not path and not any(how):
            raise InputError("Give the corrected file, or --group-by FIELD.")
        fields = CorrectedFields()
        if path:
            fields = read_fields(access.study, Path(path), options["format"], formats.options_from(options))
        if options["yes"]:
            with progress_bar() as progress:
                self.stdout.write(describe(correct_fields(access, fields, *how, progress)))
            return
        found = preview_correction(access, fields, *how)
        examples = [printable("  {note}: {field} from “{old}” to “{new}”".format(**each)) for each in found["examples"]]
        self.stdout.write("\n".join([*found["notes"], *["For example:"] * bool(examples), *examples]))
        if found["documents"]:
            raise InputError("Nothing has changed yet. Add --yes to make this correction.")
        self.stdout.write("There is nothing to correct.")
