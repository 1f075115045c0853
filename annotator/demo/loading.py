"""Making the demo study."""

from datetime import timedelta
from itertools import count
from random import Random

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.adjudication.cases import cases, open_case
from annotator.adjudication.deciding import decide
from annotator.adjudication.freezing import freeze
from annotator.assignment.assigning import assign
from annotator.demo.notation import demo_notes
from annotator.demo.simulation import simulate
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer
from annotator.rating.saving import save_task
from annotator.rating.serving import serve_task
from annotator.studies.access import Access, slug_for
from annotator.studies.creating import create_study
from annotator.studies.models import Membership, Role, Study
from assertion import Document, Mention

NAME = "Demo"
RATERS = ["simulated-rater-1", "simulated-rater-2", "simulated-rater-3"]
ADJUDICATOR = "simulated-adjudicator"
PILOT_NOTES, NOTES_LEFT, DISPUTES_LEFT = 2, 4, 5
SEED = 482  # leaves the development part enough patients for the 2012 experiment
COMMENT = "The guidelines could say more about findings that have resolved."


def load_demo(lead: User | None) -> Study:
    """About thirty notes, mostly rated and adjudicated, with a few of each left for the lead to try."""
    notes, random = demo_notes(), Random(2012)
    truth = {note.id: note.mentions or [] for note in notes}
    with transaction.atomic():
        # The simulated people act through the same functions as real ones.
        study = create_study(lead, _free_name(), mentions=Study.Mentions.OPEN, unaided_share=0.3, seed=SEED).study
        operator, raters = Access(study, lead), [_join(study, name, Role.RATER) for name in RATERS]
        users = [rater.user for rater in raters if rater.user]
        _add(operator, notes[NOTES_LEFT:])
        pilot = study.items.order_by("pk").values_list("pk", flat=True)[:PILOT_NOTES]
        study.items.filter(pk__in=list(pilot)).update(pilot=True)
        Study.objects.filter(pk=study.pk).update(pilot_review_open=True)
        assign(operator, users, overlap=0.75)
        for rater in raters:
            _rate(rater, truth, random)
        _adjudicate(_join(study, ADJUDICATOR, Role.ADJUDICATOR), truth)
        freeze(operator, "first-round")
        _add(operator, notes[:NOTES_LEFT])
        if lead:
            # Not by `assign`, which would give them the pilot too, and so hide its review.
            for item in study.items.filter(tasks=None):
                study.tasks.create(item=item, rater=lead)
    return study


def _free_name() -> str:
    names = (NAME if number == 1 else f"{NAME} {number}" for number in count(1))
    return next(name for name in names if not Study.objects.filter(slug=slug_for(name)).exists())


def _join(study: Study, name: str, role: Role) -> Access:
    """An account with no password, under a name that no real person here has taken."""
    names = (name if number == 1 else f"{name}.{number}" for number in count(1))
    user = User.objects.create_user(next(n for n in names if not User.objects.filter(username__iexact=n).exists()))
    Membership.objects.create(study=study, user=user, role=role)
    return Access(study, user, role)


def _add(access: Access, notes: list[Document]) -> None:
    import_documents(access, [Document(note.id, note.text, note.meta) for note in notes], ImportOptions(Layer()))


def _rate(rater: Access, truth: dict[str, list[Mention]], random: Random) -> None:
    ids = list(rater.tasks().order_by("item").values_list("pk", flat=True))
    for number, pk in enumerate(ids, 1):
        task = serve_task(rater, pk)
        mentions, seconds = simulate(task, truth[task.document_name], random)
        comment = COMMENT if task.document_name == "ds-04" else ""
        save_task(rater, task, version=0, mentions=mentions, done=True, seconds=seconds, comment=comment)
        # Spread over three weeks, so that agreement has a course over time.
        finished = timezone.now() - timedelta(weeks=3 * (1 - number / len(ids)))
        rater.tasks().filter(pk=pk).update(finished_at=finished)


def _adjudicate(adjudicator: Access, truth: dict[str, list[Mention]]) -> None:
    for item in list(cases(adjudicator, "queue").values_list("item", flat=True))[:-DISPUTES_LEFT]:
        case = open_case(adjudicator, item)
        decide(adjudicator, item, number=case["number"], basis=case["basis"], mentions=truth[case["document"]])
