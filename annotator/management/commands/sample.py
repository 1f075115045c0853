from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotator.assignment.estimating import estimate, strata_of
from annotator.assignment.sampling import clear_sample, draw_sample, sizes_for
from annotator.assignment.stratifying import SamplePlan, SampleUnit, StratifyBy, check_plan
from annotator.assignment.tracking import fixed_mentions_warning
from annotator.common.progress import progress_bar
from annotator.studies.access import Access, command_access
from annotator.studies.commands import StudyCommand
from assertion import InputError


class Command(StudyCommand):
    help = (
        "Draw the sample that is to be rated, or enlarge it. Without --size, only show the strata. "
        "With no other option, a sample keeps its unit and strata."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("--unit", choices=SampleUnit.values, help="default: items, or notes if stratified")
        by = parser.add_mutually_exclusive_group()
        by.add_argument("--concept", metavar="CODE", default="", help="stratify by a run's result for this concept")
        by.add_argument("--field", metavar="NAME", default="", help="stratify by this field of the notes' metadata")
        by.add_argument("--negation", action="store_true", help="stratify items by whether they have a negation phrase")
        by.add_argument("--drop", action="store_true", help="drop a sample that nobody has started on")
        parser.add_argument("--run", metavar="NAME", default="", help="for --concept (default: the pre-annotator)")
        parser.add_argument(
            "--size", metavar="N", type=int, nargs="+", default=[], help="one for each stratum, or one for all of them"
        )
        parser.add_argument("--dry-run", action="store_true", help="show the intervals to expect, and draw nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        access, sizes = command_access(options["study"]), options["size"]
        if options["drop"]:
            if sizes or options["dry_run"]:
                raise InputError("--drop takes neither --size nor --dry-run.")
            self.stdout.write(clear_sample(access)["message"])
            return
        if min(sizes, default=0) < 0:
            raise InputError("A size can't be negative.")
        if options["run"] and not options["concept"]:
            raise InputError("--run needs --concept.")
        by = next((name for name in StratifyBy.values if options.get(name)), StratifyBy.NOTHING.value)
        given = SamplePlan(options["unit"] or "", by, options["concept"], options["run"], options["field"])
        plan = check_plan(access.study, None if given == SamplePlan() else given)
        self.preview(access, plan, sizes)
        if sizes and not options["dry_run"]:
            with progress_bar(" notes") as progress:
                self.stdout.write(draw_sample(access, progress, sizes, asdict(plan))["message"])
        else:
            self.stdout.write("Nothing was drawn.")
        if warning := fixed_mentions_warning(access.study):
            self.stdout.write(warning)

    def preview(self, access: Access, plan: SamplePlan, sizes: list[int]) -> None:
        strata = strata_of(access, plan)
        populations = list(strata.values())
        self.stdout.write(f"A sample of {plan}")
        wanted = [f"{size:,} of " for size in sizes_for(populations, sizes)] if sizes else [""] * len(strata)
        for (name, population), size in zip(strata.items(), wanted, strict=True):
            self.stdout.write(f"  {name}: {size}{population:,}")
        if not sizes:
            return
        expected = estimate(access, sizes, access.study.overlap, plan, populations)
        self.stdout.write(f"Items to rate: about {expected['items']:,}. The 95% intervals to expect:")
        for name, guess in (expected["concept"] or {}).items():
            if guess["value"] is not None:
                self.stdout.write(f"  {name}, if it is {guess['value']:.3f}: {guess['low']:.3f} to {guess['high']:.3f}")
        for name in ("kappa",) if expected["concept"] else ("sensitivity", "specificity", "kappa"):
            self.stdout.write(f"  {name}: " + ("too few" if expected[name] is None else f"+/- {expected[name]:.3f}"))
