from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.accounts.users import named_user
from annotator.common import commands
from annotator.common.progress import describe, progress_bar
from annotator.exchange.archive.loading import load_archive


class Command(commands.Command):
    help = "Make a new study from an archive. Its people get new accounts, unless --account says who they are here."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE")
        parser.add_argument("--name", default="", help="the new study's name, if not the one that it had")
        parser.add_argument(
            "--account",
            action="append",
            default=[],
            metavar="NAME[=ACCOUNT]",
            help="this person in the archive is that account here, or the account of the same name",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        pairs = (pair.partition("=") for pair in options["account"])
        accounts = {name: named_user(account or name) for name, _, account in pairs}
        with progress_bar(" rows") as progress:
            result = load_archive(None, Path(options["file"]), options["name"], accounts, progress)
        self.stdout.write(describe(result))
