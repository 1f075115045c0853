from annotator.adjudication.models import Outcome
from annotator.assignment.models import Task
from annotator.rating.saving import save_task
from annotator.studies.access import Access
from tests.helpers import item_of, note

CASES = "/api/studies/trial/cases/"


def rate(study, user, name, marked="", **options):
    task = Task.objects.get(rater=user, item=item_of(study, name))
    options = {"done": True, **options}
    mentions = note(name, marked).mentions or []
    save_task(Access(study, user, "rater"), task.pk, version=task.version, mentions=mentions, **options)


def decision(case, marked, **more):
    mentions = [mention.to_json() for mention in note("n", marked).mentions or []]
    return {"number": case["number"], "basis": case["basis"], "mentions": mentions, **more}


def gold_of(item):
    outcome = Outcome.objects.get(item=item)
    return outcome.state, [(m.status, source) for m, source in zip(outcome.mentions, outcome.sources, strict=True)]
