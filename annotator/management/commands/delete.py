from argparse import ArgumentParser
from typing import Any

from annotator.common import commands
from annotator.studies import deleting, erasing
from annotator.studies.access import command_access
from assertion import InputError


class Command(commands.Command):
    help = "Delete a study, or one of its documents, for good. Without --yes, this only says what would go."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--document", metavar="ID", help="delete this document alone")
        parser.add_argument("--yes", action="store_true", help="go ahead")

    def handle(self, *args: Any, **options: Any) -> None:
        access, name = command_access(options["study"]), options["document"]
        document = None if name is None else access.documents().filter(name=name).first()
        if name is not None and document is None:
            raise InputError(f"{access.study} has no document with the id {name!r}.")
        losses = deleting.goes_with_document(document) if document else deleting.goes_with_study(access)
        copies = "\n  ".join(["These may still hold the text:", *losses.pop("copies")])
        listed = "; ".join(
            f"{what}: {', '.join(lost) if isinstance(lost, list) else lost}" for what, lost in losses.items() if lost
        )
        if not options["yes"]:
            raise InputError(
                f"Nothing was deleted. Add --yes to lose these for good: {listed or 'an empty study'}.\n{copies}"
            )
        if document:
            deleting.delete_document(access, document, document.name)
        else:
            deleting.delete_study(access, access.study.name)
        erasing.wipe_now()
        self.stdout.write(f"Deleted {name if document else access.study}. {copies}")
        if wipe := erasing.unfinished_wipes().order_by("pk").first():
            self.stderr.write(f"The text is not yet wiped from the database's files. {wipe.message}")
