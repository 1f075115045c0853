from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.accounts.models import User
from annotator.common.commands import Command as Base
from annotator.demo.loading import NAMES, load_demo
from annotator.demo.patients import sample_zip
from annotator.studies.access import slug_for
from annotator.studies.models import Study
from assertion.formats.common.outputs import atomic_file


class Command(Base):
    help = "Load two studies of synthetic notes with simulated raters."

    def add_arguments(self, parser: ArgumentParser) -> None:
        purpose = "load nothing, but write a sample term list, notes and a system's output"
        parser.add_argument("--files", type=Path, metavar="ZIP", help=purpose)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["files"]:
            with atomic_file(options["files"]) as stream:
                stream.write(sample_zip().read())
            return
        lead = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
        for kind, name in NAMES.items():
            if Study.objects.filter(slug=slug_for(name)).exists():
                self.stdout.write(f"There is a study named {slug_for(name)!r} already.")
            else:
                self.stdout.write(f"Loaded the study {load_demo(lead, kind).slug!r}. Open it with `pertinent serve`.")
