from typing import Any

from annotator.accounts.models import User
from annotator.common.commands import Command as Base
from annotator.demo.loading import NAME, load_demo
from annotator.studies.access import slug_for
from annotator.studies.models import Study


class Command(Base):
    help = "Load a study of synthetic notes with simulated raters."

    def handle(self, *args: Any, **options: Any) -> None:
        if Study.objects.filter(slug=slug_for(NAME)).exists():
            self.stdout.write(f"There is a study named {slug_for(NAME)!r} already.")
            return
        study = load_demo(User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first())
        self.stdout.write(f"Loaded the study {study.slug!r}. Open it with `pertinent serve`.")
