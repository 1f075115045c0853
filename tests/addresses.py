"""An address for every page and API route, in a study that `busy_study` has filled."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver, reverse

from annotator.accounts.credentials import password_path
from annotator.accounts.first_run import first_run_path
from annotator.adjudication.cases import next_case
from annotator.coaching.feedback import set_feedback
from annotator.coaching.models import FeedbackSeen
from annotator.jobs.files import Folder, receive
from annotator.reports import catching_up
from annotator.reports.tabs import TABS
from annotator.studies.inviting import invite
from tests.benchmarks.load import notes

NOTES = notes("more", 20)
PAGED = ["page=999999"]
# What a route is asked besides its plain address: each choice that takes another way through the database.
QUERIES = {
    "queue": ["list=decided", "list=agreed", "list=agreed&page=999999", "document=n7"],
    "api-cases": ["list=decided", "list=agreed"],
    "notes": PAGED,
    "my-tasks": PAGED,
    "api-assigned-tasks": ["rater=rater1", "document=n7"],
    "estimate": ["sample-by=all&assign-scheme=overlap&assign-overlap=20"],
    "report-mentions": ["cell=wrong"],
    **dict.fromkeys(
        ["audit", "server-audit", "api-audit", "api-server-audit"],
        ("actor=rater1", "actor=nobody", "search=released", "since=2001-01-01", "until=2001-01-01"),
    ),
}


def routes(patterns=None):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        yield from routes(each.url_patterns) if isinstance(each, URLResolver) else [each]


def paths(access):
    """By route name, its paths. This makes the upload, export, jobs and invitation that some of them need."""
    study, lead = access.study, access.user
    member = study.memberships.get(user__username="rater1").user
    invitation, secret = invite(access)
    export = Folder.make(access, "export")
    (export.files / "notes.jsonl").write_text(NOTES)
    export.remember("withheld", list(access.unfinished().values_list("item", flat=True)))
    set_feedback(access, open=True)
    FeedbackSeen.objects.get_or_create(task=study.tasks.filter(state="done").earliest("pk"))
    item = study.outcomes.filter(state="gold").earliest("pk").item
    study.qualifying_tasks.get_or_create(item=item, rater=member, round=1, state="done")
    qualifying, _ = study.qualifying_tasks.get_or_create(item=item, rater=lead, round=1)
    usual = {
        "study": study.slug,
        "task": access.tasks().filter(state="done").earliest("pk").pk,
        "item": next_case(access),
        "version": 1,
        "member": member.pk,
        "account": member.pk,
        "invitation": invitation.pk,
        "secret": secret,
        "name": "summary",
        "suffix": "csv",
    }
    # The first word that is in a route's name says what its `pk`, `token` or `key` is of.
    particular = {
        "qualifying": {"pk": qualifying.pk},
        "reply": {"pk": usual["task"]},
        "experiment": {"pk": study.experiments.latest("pk").pk, "key": "table-5"},
        "algorithm": (algorithm := {"pk": study.algorithms.latest("pk").pk}),
        "workbench": algorithm,
        "report": {"pk": study.jobs.create(title=catching_up.TITLE, state="done").pk, "key": "agreement"},
        "job": {"pk": study.jobs.create(user=lead, title="A job", state="done", cancellable=True).pk},
        "document": {"pk": study.documents.latest("pk").pk},
        "vocabulary": {"token": receive(access, "vocabulary", [upload("gout", "terms.txt")]).token},
        "labelled": {"token": (texts := Folder.make(lead, "texts")).token},
        "correction": {"token": receive(access, "notes", [upload("id,ward\nn7,East\n", "fields.csv")]).token},
        "upload": {"token": receive(access, "notes", [upload()]).token},
        "run": (run := {"pk": study.runs.get_or_create(name="theirs", imported=True)[0].pk}),
        "unplaced": run,
        "undo": {"pk": study.imports.create(layer="notes", total=0).pk},
        "download": {"token": export.token},
        "token": {"token": lead.tokens.earliest("pk").pk},
    }
    texts.finish({"mentions": []})
    found = {"first-run": [first_run_path()], "reset-password": [password_path(None, member)]}
    for route in routes():
        name, parts = route.name, route.pattern.converters
        known = usual | next((values for word, values in particular.items() if word in name), {})
        tabs = TABS if name.endswith("report-tab") else [known["name"]]
        if name not in found:
            found[name] = [
                reverse(name, kwargs={part: (known | {"name": tab})[part] for part in parts}) for tab in tabs
            ]
    return found


def readings(paths):
    """Every address to GET, with its route's name and a title that is the same in any study."""
    for name, some in paths.items():
        for path in some:
            title = f"{name} {path.split('/')[-2]}" if len(some) > 1 else name
            for query in "", *(f"?{each}" for each in QUERIES.get(name, ())):
                yield name, title + query, path + query


def upload(content=NOTES, name="notes.jsonl"):
    return SimpleUploadedFile(name, content.encode())
