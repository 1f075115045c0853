"""Timing every page and API route in this process. What a request writes is rolled back, and its job is not run."""

import statistics
import time

from django.db import connection, transaction
from django.test import Client

from annotator.adjudication.cases import next_case, open_case
from annotator.studies.guidelines import current_guidelines
from annotator.workbench.versioning import rules_named
from tests import addresses
from tests.benchmarks.calls import USUAL, Timing
from tests.benchmarks.scale_study import lead_access

REPEATS, ENOUGH_SECONDS = 3, 1


def writes(access, client, paths):
    """Each as its method, route and body. A form that does what an API route does calls the same function."""
    task = client.get(paths["api-task"][0]).json()
    case = open_case(access, next_case(access))
    mentions = [USUAL | each for each in task["mentions"]]
    rules = {"base": "pertinent", "source": rules_named(access, "pertinent").source + "\n[absent, forward]\nzilch"}
    raters = client.get(paths["api-assignment"][0]).json()["raters"]
    document = client.get(paths["api-document"][0]).json()
    gold = [USUAL | {"start": 0, "end": 2}]
    return [
        ("PUT", "api-task", {"version": task["version"], "mentions": mentions[1:], "done": True}),
        ("POST", "api-task-prelabel", {"start": 0, "end": 2}),
        ("PUT", "api-case", {"number": case["number"], "basis": case["basis"], "mentions": gold, "reason": "Timing"}),
        ("POST", "api-releases", {"name": "another"}),
        ("POST", "api-studies", {"name": "Another"}),
        ("PATCH", "api-design", {"gold_policy": "majority"}),
        ("PUT", "api-guidelines", {"text": current_guidelines(access.study).text + " Amended."}),
        ("PUT", "api-assignment", {"raters": raters, "overlap": 0.3}),
        ("DELETE", "api-assignment", {}),
        ("POST", "api-reopen", {"rater": "rater1", "reason": "Timing"}),
        ("PUT", "api-pilot-round", {"size": 3, "raters": raters[:2]}),
        ("PATCH", "api-pilot-round", {"review_open": True}),
        ("PUT", "api-sample", {"sizes": [100]}),
        ("DELETE", "api-sample", {}),
        ("POST", "api-search", {"words": "zilch"}),
        ("FORM", "search-notes", {"words": "zilch"}),
        ("POST", "api-document-labels", {"layer": "gold"}),
        ("FORM", "document", {"layer": "gold"}),
        ("FORM", "api-import", {"file": addresses.upload()}),
        ("FORM", "api-uploads", {"file": addresses.upload()}),
        ("PUT", "api-upload", {"format": "jsonl"}),
        ("POST", "api-upload-import", {}),
        ("PUT", "api-preannotation", {"algorithm": "negex", "vocabulary": None}),
        ("FORM", "api-vocabularies", {"file": addresses.upload("fever\ncough", "terms.txt")}),
        ("POST", "api-exports", {}),
        ("POST", "api-archive", {}),
        ("FORM", "api-import-archive", {"file": addresses.upload()}),
        ("POST", "api-label", {"text": document["text"]}),
        ("FORM", "try", {"text": document["text"], "algorithm": "pertinent"}),
        ("POST", "api-report-test-mentions", {}),
        ("POST", "api-report-document", {}),
        ("PUT", "api-draft", rules),
        ("DELETE", "api-draft", {}),
        ("POST", "api-entry", rules | {"kind": "cue", "phrase": "nary a"}),
        ("POST", "api-trial", rules),
        ("FORM", "workbench-trial", rules),
        ("POST", "api-trial-mentions", rules | {"mentions": "wrong"}),
        ("POST", "api-proposals", rules),
        ("FORM", "workbench-proposals", rules),
        ("POST", "api-algorithms", rules | {"name": "site"}),
        ("FORM", "api-algorithm-upload", {"kind": "rules", "file": addresses.upload(rules["source"], "site.txt")}),
        ("POST", "api-algorithm-preannotator", {}),
        ("POST", "api-algorithm-ordering", {}),
        ("POST", "api-training", {}),
        ("POST", "api-experiments", {}),
        ("POST", "api-demo", {}),
        ("POST", "api-password", {"old_password": "wrong", "new_password": "a longer password"}),
        ("POST", "api-tokens", {}),
        ("DELETE", "api-token", {}),
        ("PATCH", "api-account", {"active": False}),
        ("POST", "api-password-link", {}),
        ("POST", "api-join", {"link": paths["join"][0]}),
        ("PUT", "api-member", {"role": "viewer"}),
        ("DELETE", "api-member", {}),
        ("POST", "api-invitations", {}),
        ("DELETE", "api-invitation", {}),
        ("DELETE", "api-job", {}),
        # These remove files, which no rollback restores.
        ("DELETE", "api-upload", {}),
        ("POST", "api-delete-document", {"confirm": document["name"]}),
        ("POST", "api-delete-study", {"confirm": access.study.name}),
    ]


def send(client, method, address, body):
    if method == "GET":
        return client.get(address)
    if method == "FORM":
        if "file" in body:
            body["file"].seek(0)
        return client.post(address, body)
    return getattr(client, method.lower())(address, body, content_type="application/json")


def time_request(client, method, address, body=None):
    """Its first status, and its timing."""
    runs, queries = [], []

    def count(execute, *arguments):
        queries[-1] += 1
        return execute(*arguments)

    while len(runs) < 2 or (len(runs) <= REPEATS and runs[-1][1] < ENOUGH_SECONDS):
        queries.append(0)
        with transaction.atomic(), connection.execute_wrapper(count):
            wall, cpu = time.perf_counter(), time.process_time()
            response = send(client, method, address, body)
            response.getvalue()
            runs.append((response.status_code, time.perf_counter() - wall, time.process_time() - cpu))
            transaction.set_rollback(method != "GET")
    (status, first, _), *later = runs
    _, walls, cpus = zip(*later, strict=True)
    assert status in (200, 302, 405) if method == "GET" else status < 500, f"{status} from {method} {address}"
    return status, Timing(first, statistics.median(walls), statistics.median(cpus), queries[-1])


def time_routes(only=""):
    """By title, the timings of the routes whose title holds `only`; and the routes that nothing here asks."""
    access, client = lead_access(), Client(SERVER_NAME="127.0.0.1")
    client.force_login(access.user, backend="django.contrib.auth.backends.ModelBackend")
    paths = addresses.paths(access)
    asked = [(name, f"GET {title}", address, None) for name, title, address in addresses.readings(paths)]
    asked += [(name, f"{method} {name}", paths[name][0], body) for method, name, body in writes(access, client, paths)]
    timings, untimed = {}, set(paths)
    for name, title, address, body in asked:
        if only in title:
            status, timing = time_request(client, title.split()[0], address, body)
            if status != 405:
                timings[title if status < 400 else f"{title} (refused)"] = timing
                untimed.discard(name)
    return timings, sorted(untimed)
