from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.exchange.exporting import LEVELS, WRITABLE, export_layer
from annotator.exchange.layers import Layer
from annotator.server.processes import note_draft
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from assertion.formats.common.outputs import is_stream


class Command(StudyCommand):
    help = "Export the gold, a rater's judgments or an algorithm's labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        layers = "gold (the default), gold:RELEASE, rater:NAME, rater (all of them), run:NAME or notes"
        parser.add_argument("--layer", default="gold", help=layers)
        parser.add_argument("--format", default="jsonl", choices=WRITABLE, metavar="FORMAT", help=", ".join(WRITABLE))
        table = "note or patient gives a table of notes or patients by concept, with the evidence"
        parser.add_argument("--level", default="mention", choices=LEVELS, help=table)
        parser.add_argument(
            "--output", required=True, metavar="PATH", help="a file; for brat and inline, a folder or zip"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        access, layer, path = command_access(options["study"]), Layer.parse(options["layer"]), Path(options["output"])
        note_draft(path)
        with progress_bar() as progress:
            result = export_layer(access, layer, options["format"], path, progress, options["level"])
        (self.stderr if is_stream(path) else self.stdout).write(describe(result), style_func=str)
