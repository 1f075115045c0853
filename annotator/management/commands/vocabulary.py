from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.corpus.preannotating import use_vocabulary
from annotator.corpus.vocabularies import UMLS_FIELDS, UMLS_PRESET, adopt_vocabulary, options_from
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from assertion import InputError
from assertion.concepts.arguments import add_column_arguments, describe_preview
from assertion.concepts.previewing import preview_vocabulary


class Command(StudyCommand):
    help = "Give a study its own vocabulary, or the default again, and pre-annotate it afresh."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("path", metavar="PATH", nargs="?", help="a list, CSV or OBO file, or a UMLS folder or zip")
        which.add_argument("--default", action="store_true", help="go back to the default vocabulary")
        for name, label in UMLS_FIELDS.items():
            about = f'{label}, with commas between them, or "" for all ({UMLS_PRESET[name]})'
            parser.add_argument(f"--{name.replace('_', '-')}", metavar="LIST", help=about)
        add_column_arguments(parser)
        parser.add_argument("--preview", action="store_true", help="show how the file is read, and change nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        access, path = command_access(options["study"]), Path(options["path"] or "")
        if options["preview"]:
            if options["default"]:
                raise InputError("--preview needs a file")
            found = preview_vocabulary(path, options_from(options))
            self.stdout.write(describe_preview(found))
            if found.error:
                raise found.error
            return
        with progress_bar() as progress:
            if options["default"]:
                result = use_vocabulary(access, None, progress)
            else:
                result = adopt_vocabulary(access, path, path.absolute().name, options_from(options), progress)
        self.stdout.write(describe(result))
