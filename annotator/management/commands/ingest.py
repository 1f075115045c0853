from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.exchange.importing import ImportOptions, import_into_named_study
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.commands import StudyCommand
from assertion import formats


class Command(StudyCommand):
    help = "Import notes, with or without labels, and pre-annotate them. The study is made if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("path", metavar="PATH", type=Path, help="a file, folder or zip")
        title = "whose labels the file holds (with none of these, only texts and spans are taken)"
        whose = parser.add_argument_group(title).add_mutually_exclusive_group()
        whose.add_argument("--rater", metavar="NAME", help="this rater's")
        whose.add_argument("--raters", action="store_true", help="those of each rater that the file names")
        whose.add_argument("--gold", action="store_true", help="they are the gold")
        whose.add_argument("--run", metavar="NAME", help="another system's")
        parser.add_argument("--group-by", metavar="FIELD", help="the field of meta that groups documents (patient)")
        parser.add_argument(
            "--take-attributes",
            action=BooleanOptionalAction,
            help="ask raters only for the attributes that the file has labels for (the default in a new study)",
        )
        formats.add_read_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["rater"] is not None:
            layer = Layer.parse(f"rater:{options['rater']}")
        elif options["run"] is not None:
            layer = Layer.parse(f"run:{options['run']}")
        else:
            layer = Layer(
                LayerKind.RATER if options["raters"] else LayerKind.GOLD if options["gold"] else LayerKind.NOTES
            )
        study, path, reading = options["study"], Path(options["path"]), formats.options_from(options)
        how = ImportOptions(layer, path.name, reading.skip_faulty, options["take_attributes"])
        with progress_bar() as progress:
            result = import_into_named_study(
                study, path, options["format"], reading, how, progress, options["group_by"]
            )
        self.stdout.write(describe(result))
