"""The API's schema is valid, and requests drawn from it, well formed or not, meet no server error.

FUZZ_EXAMPLES=50 draws more of them.
"""

import io
import json
import os
from urllib.parse import quote, urlencode

import hypothesis
import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from hypothesis import strategies as st

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.running import UNEXPECTED
from annotator.studies.guidelines import standard_text
from tests.annotator.access.conftest import planted as planted
from tests.annotator.access.planted import files, restore_files, rolled_back
from tests.annotator.access.rules import TABLE
from tests.annotator.access.walking import address, routes
from tests.helpers import run_jobs

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
# What a database or a parser is likeliest to choke on, put in place of one field of a request.
AWKWARD = [10**30, -1, 1e308, "a\0b", "", None, True, [[]], [10**30], ["\0"], {"a": "\0"}, "x" * 300]


@pytest.fixture(scope="module")
def schema():
    printed = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", stdout=printed)
    return json.loads(printed.getvalue())


def shape(path):
    """An address with its parts left unnamed."""
    return "/".join("*" if "{" in part or "<" in part else part for part in path.strip("/").split("/"))


def test_the_schema_is_valid_and_has_every_route(schema):
    served = {shape(str(route.pattern)) for route in routes() if str(route.pattern).startswith("api/")}
    assert served - {"api/schema", "api/docs"} == set(map(shape, schema["paths"]))


def test_no_drawn_request_meets_a_server_error(schema, planted):
    client = Client(headers={"Authorization": f"Token {planted.tokens['lead']}"})
    User.objects.filter(username="lead").update(is_superuser=True)
    names = {shape(str(route.pattern)): route.name for route in routes()}
    rules = {rule.name: rule for rule in TABLE[::-1]}
    statuses = set()

    def send(path, case, query, body):
        if case.media_type == "multipart/form-data":
            fields = {name: _form_value(value) for name, value in body.items() if value is not None}
            content = {"data": encode_multipart(BOUNDARY, fields), "content_type": MULTIPART_CONTENT}
        else:
            content = {"data": json.dumps(body), "content_type": "application/json"}
        with rolled_back():
            response = client.generic(case.method, f"{path}?{urlencode(query, True, quote_via=quote)}", **content)
            response.getvalue()
            run_jobs()
            assert not Job.objects.filter(message=UNEXPECTED).exists()
        assert response.status_code < 500
        statuses.add(response.status_code)
        if files() != planted.files:
            restore_files(planted.files)

    for result in schemathesis.openapi.from_dict(schema).get_all_operations():
        operation = result.ok()
        rule = rules[names[shape(operation.path)]]
        # The demo takes no input, and seconds.
        if rule.name != "api-demo":
            fuzz(operation, address(rule, planted.ids | planted.own["lead"]), send)
    assert {200, 201, 202, 400} <= statuses


def fuzz(operation, path, send):
    """The address names real objects, or nearly every request would end at a 404."""

    @hypothesis.settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(), st.randoms(use_true_random=True))
    def check(case, random):
        query, body = dict(case.query or {}), dict(case.body) if isinstance(case.body, dict) else {}
        hypothesis.note(f"{case.method} {path}")
        send(path, case, query, body)
        if fields := [(each, name) for each in (query, body) for name in each]:
            spoilt, name = random.choice(fields)
            spoilt[name] = random.choice(AWKWARD)
            hypothesis.note(f"then with {name} = {spoilt[name]!r}")
            send(path, case, query, body)

    if len(operation.query) or len(operation.body):
        check()


def _form_value(value):
    if isinstance(value, list):
        return list(map(_form_value, value))
    if isinstance(value, bytes) or hasattr(value, "data"):
        return SimpleUploadedFile("drawn.txt", getattr(value, "data", value))
    return json.dumps(value) if isinstance(value, dict) else str(value)


def test_the_api_lists_jobs_filters_cases_and_has_the_standard_guidelines(planted, api):
    def results(path):
        return api(planted.people["lead"]).get(f"/api/{path}").json()["results"]

    assert [job["id"] for job in results("jobs/")] == [planted.own["lead"]["job"]]
    assert [case["document"] for case in results("studies/trial/cases/?document=pilot")] == ["pilot"]
    standard = api(planted.people["lead"]).get("/api/studies/trial/guidelines/standard/").json()
    assert standard == {"text": standard_text(planted.study)}
