"""Simulated people, who act through the same functions as real ones."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import count
from random import Random

from django.utils import timezone

from annotator.accounts.models import User
from annotator.adjudication.cases import cases, open_case
from annotator.adjudication.deciding import decide
from annotator.demo.simulation import simulate
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer
from annotator.rating.saving import save_task
from annotator.rating.serving import serve_task
from annotator.studies.access import Access, slug_for
from annotator.studies.models import Membership, Role, Study
from assertion import Document, Mention

ADJUDICATOR = "simulated-adjudicator"

Truth = Mapping[str, list[Mention]]  # by note


def free_name(name: str) -> str:
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(each for each in names if not Study.objects.filter(slug=slug_for(each)).exists())


def join(study: Study, name: str, role: Role) -> Access:
    """An account with no password, under a name that no real person here has taken."""
    names = (name if number == 1 else f"{name}.{number}" for number in count(1))
    user = User.objects.create_user(next(n for n in names if not User.objects.filter(username__iexact=n).exists()))
    Membership.objects.create(study=study, user=user, role=role)
    return Access(study, user, role)


def add_notes(access: Access, notes: list[Document]) -> None:
    import_documents(access, [Document(note.id, note.text, note.meta) for note in notes], ImportOptions(Layer()))


def rate(rater: Access, truth: Truth, random: Random, comments: dict[str, str]) -> None:
    """Each comment is taken out of `comments` as it is made, so that no two raters write the same one."""
    ids = list(rater.tasks().order_by("item").values_list("pk", flat=True))
    for number, pk in enumerate(ids, 1):
        task = serve_task(rater, pk)
        mentions, seconds = simulate(task, truth[task.document_name], random)
        comment = comments.pop(task.document_name, "")
        save_task(rater, task, version=0, mentions=mentions, done=True, seconds=seconds, comment=comment)
        # Spread over three weeks, so that the chart of agreement over time has something to show.
        finished = timezone.now() - timedelta(weeks=3 * (1 - number / len(ids)))
        rater.tasks().filter(pk=pk).update(finished_at=finished)


def adjudicate(study: Study, truth: Truth, *, leaving: int = 0) -> None:
    adjudicator = join(study, ADJUDICATOR, Role.ADJUDICATOR)
    for item in list(cases(adjudicator, "queue").values_list("item", flat=True))[: -leaving or None]:
        case = open_case(adjudicator, item)
        decide(adjudicator, item, number=case["number"], basis=case["basis"], mentions=truth[case["document"]])
