"""Building the scale benchmark's study in the current data folder, or bringing a kept one up to date."""

from django.core.management import call_command

from annotator.accounts.models import User
from annotator.common.progress import no_progress
from annotator.corpus.engines import labeler
from annotator.rating.models import Judgment
from annotator.reports.catching_up import catch_up_job
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from annotator.studies.models import Study
from assertion import __version__, formats
from tests import busy_study
from tests.benchmarks.load import STUDY

EXPERIMENT_SENTENCES = 150


def lead_access():
    return Access(Study.objects.get(slug=STUDY), User.objects.get(username="lead"))


def prepare(corpus, notes, raters, unit):
    """Returns a line on what the study holds."""
    call_command("migrate", verbosity=0)
    if not Study.objects.exists():
        _build(corpus, notes, raters, unit)
    access = lead_access()
    study = access.study
    assert study.releases.exists(), "An earlier build was cut short. Remove its folder."
    # The stored suggestions are the corpus's own labels, and stand in for those of any version of the engine.
    run = study.runs.get(suggests=True)
    study.runs.filter(pk=run.pk).update(engine_version=__version__, fingerprint=labeler(run.name).fingerprint)
    catch_up_job(access, no_progress, None, [])
    counts = {
        "notes": study.documents,
        "items": study.items,
        "judgments": Judgment.objects,
        "tasks": study.tasks,
        "of them open": study.tasks.filter(state="open"),
        "disputes waiting": study.outcomes.filter(queued=True),
        "members": study.memberships,
        "lines of audit log": study.events,
    }
    return ", ".join(f"{rows.count():,} {name}" for name, rows in counts.items())


def _build(corpus, notes, raters, unit):
    from assertion.learning import run_experiment

    sentences = [each for each in formats.read(corpus) if each.mentions]
    access = create_study(User.objects.create_superuser("lead"), STUDY, unit=unit, mentions="open")
    busy_study.add_work(access, sentences, notes, raters)
    busy_study.add_trappings(access, "first", run_experiment(sentences[:EXPERIMENT_SENTENCES]))
