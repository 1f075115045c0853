from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from annotator.assignment.assigning import assign
from annotator.assignment.checking import Scheme, check_assignment
from annotator.assignment.tracking import team_progress
from annotator.common.progress import progress_bar
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from annotator.studies.enrolling import ensure_rater


class Command(StudyCommand):
    help = (
        "Share a study's items among raters. Name everyone who is to rate: anyone else's unstarted tasks move to them. "
        "Run again, it adds only what is missing."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "--rater", metavar="NAME", action="append", required=True, help="once for each; a missing account is made"
        )
        how = parser.add_mutually_exclusive_group()
        how.add_argument(
            "--overlap",
            metavar="SHARE",
            type=float,
            help="the share of items that go to two raters, from 0 to 1 (as last time; at first 0.2)",
        )
        how.add_argument("--raters-per-item", metavar="K", type=int, help="give every item to this many raters")
        parser.add_argument(
            "--scheme",
            choices=Scheme.values,
            help="overlap: between every pair; chain: between each rater and the next; each: K raters an item "
            "(as last time; at first the preset's)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        access = command_access(options["study"])
        plan = {name: options[name] for name in ("overlap", "scheme", "raters_per_item")}
        with transaction.atomic():  # so that a refusal leaves no new account behind
            raters = [ensure_rater(access, name) for name in options["rater"]]
            check_assignment(access, raters, **plan)
        with progress_bar(" items") as progress:
            self.stdout.write(assign(access, raters, progress=progress, **plan)["message"])
        for row in team_progress(access):
            self.stdout.write(f"{row.rater}: {row.left:,} to rate, of {row.total:,}")
