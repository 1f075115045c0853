from argparse import ArgumentParser
from typing import Any

from annotator.common import commands
from annotator.exchange.runs import delete_run
from annotator.studies import deleting, erasing
from annotator.studies.access import command_access
from assertion import InputError


class Command(commands.Command):
    help = "Delete a study, or a part of it, for good. Without --yes, this only says what would go."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        part = parser.add_mutually_exclusive_group()
        part.add_argument("--document", metavar="ID", help="delete this document alone")
        part.add_argument("--patient", metavar="ID", help="delete this patient's documents alone")
        part.add_argument("--run", metavar="NAME", help="delete this imported run alone")
        parser.add_argument("--yes", action="store_true", help="go ahead")

    def handle(self, *args: Any, **options: Any) -> None:
        access, patient, run = command_access(options["study"]), options["patient"], options["run"]
        if run is not None:
            if not options["yes"]:
                raise InputError(f"Nothing was deleted. Add --yes to lose the run {run} for good.")
            delete_run(access, run)
            self.stdout.write(f"Deleted the run {run}.")
            return
        whole, name = patient is not None, options["document"] if patient is None else patient
        named = {"group": f"{access.study.group_by}:{name}"} if whole else {"name": name}
        document = None if name is None else access.documents().filter(**named).first()
        if name is not None and document is None:
            kind = access.study.group_by if whole else "document"
            raise InputError(f"{access.study} has no {kind} with the id {name!r}.")
        losses = (
            deleting.goes_with_document(document, whole_patient=whole) if document else deleting.goes_with_study(access)
        )
        copies = "\n  ".join(["These may still hold the text:", *losses.pop("copies")])
        listed = "; ".join(
            f"{what}: {', '.join(lost) if isinstance(lost, list) else lost}" for what, lost in losses.items() if lost
        )
        if not options["yes"]:
            raise InputError(
                f"Nothing was deleted. Add --yes to lose these for good: {listed or 'an empty study'}.\n{copies}"
            )
        if document:
            deleting.delete_document(access, document, name, whole_patient=whole)
        else:
            deleting.delete_study(access, access.study.name)
        erasing.wipe_now()
        self.stdout.write(f"Deleted {name if document else access.study}. {copies}")
        if wipe := erasing.unfinished_wipes().order_by("pk").first():
            self.stderr.write(f"The text is not yet wiped from the database's files. {wipe.message}")
