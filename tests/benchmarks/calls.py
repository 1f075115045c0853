"""Timing single requests to a real server, as a signed-in browser makes them, but each on a new connection."""

import statistics
import time
from typing import NamedTuple

import requests

from tests.benchmarks.load import STUDY

PASSWORD = "a benchmark's password"
USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}


class Timing(NamedTuple):
    first: float  # seconds, with nothing yet in memory
    wall: float  # the median of the later times; so is `cpu`
    cpu: float
    queries: int


def signed_in(server, names):
    """For each account, `call(method, path, **options)`, which gives the response and its seconds."""
    script = (
        "from django.contrib.auth.hashers import make_password\n"
        f"User.objects.filter(username__in={list(names)!r}).update(password=make_password({PASSWORD!r}))"
    )
    server.command("shell", "--verbosity=0", "--command", script)
    return [_caller(server, name) for name in names]


def _caller(server, name):
    session, page = requests.Session(), f"{server.url}/login/"
    session.get(page)
    [csrf] = (cookie.value for cookie in session.cookies if cookie.name.endswith("_csrf"))
    session.post(page, {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": csrf})
    session.headers["X-CSRFToken"] = next(each.value for each in session.cookies if each.name.endswith("_csrf"))

    def call(method, path, **options):
        session.close()
        began = time.perf_counter()
        response = session.request(method, server.url + path, timeout=600, allow_redirects=False, **options)
        seconds = time.perf_counter() - began
        assert response.status_code < 300, f"{response.status_code} from {method} {path}: {response.text[:200]}"
        return response, seconds

    return call


def time_rating(raters, tasks_each):
    """The median milliseconds to fetch the next task, and to save it as finished with every mention labelled."""
    nexts, saves = [], []
    for call in raters:
        for _ in range(tasks_each):
            response, seconds = call("GET", f"/api/studies/{STUDY}/next/")
            nexts.append(seconds)
            task = response.json()[0]
            answer = {"version": task["version"], "mentions": [USUAL | each for each in task["mentions"]], "done": True}
            saves.append(call("PUT", f"/api/tasks/{task['id']}/", json=answer)[1])
    return {"next_ms": _summary(nexts), "save_ms": _summary(saves)}


def _summary(seconds):
    return {"median": 1000 * statistics.median(seconds), "p95": 1000 * statistics.quantiles(seconds, n=20)[-1]}
