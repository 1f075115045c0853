import csv
import re
from datetime import UTC, datetime

import pytest
from django.db import IntegrityError, connection, transaction

from annotator.accounts.models import User
from annotator.audit.guarding import guard_audit_log
from annotator.audit.models import Event
from annotator.audit.recording import audit

PAGE, API = "/studies/trial/audit/", "/api/studies/trial/audit/"


def test_the_database_refuses_to_change_or_remove_a_line(access):
    guard_audit_log()
    guard_audit_log()
    before = list(Event.objects.values())
    bulk = {
        "sqlite": "INSERT OR REPLACE INTO annotator_event SELECT * FROM annotator_event",
        "postgresql": "TRUNCATE annotator_event",
    }
    for statement in ["UPDATE annotator_event SET actor = 'x'", "DELETE FROM annotator_event", bulk[connection.vendor]]:
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(statement)
    audit(access, "viewed")
    access.study.delete()
    assert list(Event.objects.order_by("pk").values())[:-1] == before


@pytest.mark.parametrize(
    ("query", "details"),
    [
        ("actor=ANN", ["second", "first"]),
        ("search=export", ["second"]),
        ("search=FIRST", ["first"]),
        ("since=2020-03-02&until=2020-03-02", ["second"]),
        ("until=2020-03-01", ["first"]),
    ],
)
def test_a_lead_filters_their_own_studys_log(api, signed_in, lead, study, outsider, query, details):
    for day, action, detail in [(1, "viewed", "first"), (2, "exported", "second")]:
        at = datetime(2020, 3, day, 23, 59, 59, tzinfo=UTC)
        Event.objects.create(study=study, actor="ann", action=action, detail=detail, at=at)
        Event.objects.create(study=outsider.memberships.get().study, actor="ann", action=action, detail=detail, at=at)
    assert [line["detail"] for line in api(lead).get(f"{API}?{query}").json()["results"]] == details
    assert re.findall("<td>(first|second)</td>", signed_in(lead).get(f"{PAGE}?{query}").text) == details


def test_a_bad_filter_is_refused_and_exports_nothing(api, signed_in, lead, study):
    assert api(lead).get(f"{API}export/?since=soon").status_code == 400
    assert api(lead).get(f"{API}?actor=%00").status_code == 400
    assert "valid date" in signed_in(lead).get(f"{PAGE}?since=soon&export=csv").text


def test_paging_reaches_every_line_once(signed_in, lead, study):
    Event.objects.bulk_create(Event(study=study, actor="ann", action="viewed", detail=f"n{n}") for n in range(150))
    first = signed_in(lead).get(f"{PAGE}?actor=ann").text
    older = re.search(r'href="([^"]+)" rel="next"', first)[1].replace("&amp;", "&")
    lines = re.findall(r"<td>n(\d+)</td>", first + signed_in(lead).get(PAGE + older).text)
    assert list(map(int, lines)) == list(range(149, -1, -1))


def test_the_export_keeps_formulas_as_text_and_is_itself_logged(signed_in, api, lead, access):
    audit(access, "viewed", "=1+1")
    for response in (
        signed_in(lead).get(f"{PAGE}?export=csv&search=viewed"),
        api(lead).get(f"{API}export/?search=vie"),
    ):
        [row] = csv.DictReader(response.getvalue().decode("utf-8-sig").splitlines())
        assert (row["study"], row["actor"], row["detail"]) == ("trial", "lead", "'=1+1")
    assert access.study.events.filter(action="exported audit log").count() == 2


def test_only_leads_read_a_studys_log_and_only_administrators_the_servers(api, signed_in, lead, adjudicator, outsider):
    for user, status in [(adjudicator, 403), (outsider, 404)]:
        answers = [signed_in(user).get(PAGE), api(user).get(API), api(user).get(f"{API}export/")]
        assert {answer.status_code for answer in answers} == {status}
    paths = ["/audit/", "/audit/?export=csv", "/api/audit/", "/api/audit/export/"]
    assert {signed_in(lead).get(path).status_code for path in paths} == {403}
    root = User.objects.create_user("root", is_superuser=True)
    assert {signed_in(root).get(path).status_code for path in paths} == {200}
