from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.common.progress import describe, progress_bar
from annotator.corpus.preannotating import add_vocabulary, use_vocabulary
from annotator.corpus.vocabularies import UMLS_FIELDS, UMLS_PRESET, umls_filter
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand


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

    def handle(self, *args: Any, **options: Any) -> None:
        access, vocabulary = command_access(options["study"]), None
        if options["path"]:
            path = Path(options["path"])
            vocabulary = add_vocabulary(access, path, path.absolute().name, umls_filter(options))
        with progress_bar() as progress:
            result = use_vocabulary(access, vocabulary, progress)
        self.stdout.write(describe(result))
