"""No page or API route asks the database more often because there is more in it."""

from itertools import product

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts import sessions
from annotator.common.progress import no_progress
from annotator.reports.catching_up import catch_up_job
from annotator.studies.creating import create_study
from assertion.learning import run_experiment
from assertion.papers.grounding import classifiers
from tests import addresses, busy_study
from tests.helpers import note
from tests.workbench_gold import FINDINGS, WAYS

SENTENCES = [note(f"s{n}", way.format(finding)) for n, (way, finding) in enumerate(product(WAYS * 2, FINDINGS))]
UNSERVED = {"/login/provider/": [400], "/api/health/": [503]}  # there is no provider here, and no worker


def query_counts(client, access):
    catch_up_job(access, no_progress, None, [])  # what is worked out once, and kept, is not counted
    counts = {}
    for _, title, address in addresses.readings(addresses.paths(access)):
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
            response.getvalue()
        assert response.status_code in UNSERVED.get(address, (200, 302, 405)), f"{response.status_code} from {address}"
        counts[title] = len(queries)
    return counts


def test_query_counts_do_not_grow_with_the_data(access, lead, signed_in, monkeypatch):
    monkeypatch.setattr(sessions, "RENEW_SECONDS", float("inf"))
    for name in classifiers.CLASSIFIERS:
        monkeypatch.setitem(classifiers.CLASSIFIERS, name, classifiers.CLASSIFIERS["majority"])  # for speed
    experiment = run_experiment(SENTENCES)
    lead.is_superuser = True
    lead.set_unusable_password()  # which keeps the first-run page open
    lead.save()
    client = signed_in(lead)
    busy_study.add_work(access, SENTENCES, notes=40, raters=2)
    busy_study.add_trappings(access, "first", experiment)
    before = query_counts(client, access)

    busy_study.add_work(access, SENTENCES, notes=60, raters=6)
    for name in "second", "third":
        busy_study.add_trappings(access, name, experiment)
        create_study(lead, name)
    after = query_counts(client, access)
    assert {title: (before[title], count) for title, count in after.items() if count > before[title]} == {}
