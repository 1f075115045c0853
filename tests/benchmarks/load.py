"""Simulated raters and imports against real servers, for the crash trial and the serving benchmark."""

import http.client
import json
import random
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from itertools import cycle

import psycopg
import requests

STUDY = "trial"
FINDINGS = ["fever", "cough", "chest pain", "edema", "nausea", "asthma", "gout", "pneumonia"]
LOST = (OSError, http.client.HTTPException)  # the server died before it answered


def notes(prefix, count, sentences=1):
    """A file in the exchange format, in which every note has mentions."""
    choose = random.Random(prefix).choice

    def text(number):
        return " ".join(f"On day {number} no {choose(FINDINGS)} but has {choose(FINDINGS)}." for _ in range(sentences))

    return "".join(json.dumps({"id": f"{prefix}-{number}", "text": text(number)}) + "\n" for number in range(count))


def set_up_study(server, raters, items):
    """The administrator's token, and the raters'."""
    path, names = server.folder / "notes.jsonl", [f"rater{number}" for number in range(raters)]
    path.write_text(notes("seed", items))
    server.command("ingest", STUDY, path)
    server.command("assign", STUDY, *(f"--rater={name}" for name in names))
    server.command("account", "admin", "--administrator")
    administrator, *tokens = server.tokens(["admin", *names])
    return administrator, tokens


def start_import(server, token, content):
    """The job's id."""
    url, headers = f"{server.url}/api/studies/{STUDY}/import/", {"Authorization": f"Token {token}"}
    answer = requests.post(url, files={"file": ("notes.jsonl", content)}, headers=headers)
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def query(server, sql):
    """Read the database directly, so that what is checked doesn't pass through the code on trial."""
    url = server.environment["DATABASE_URL"]
    with closing(psycopg.connect(url) if url else sqlite3.connect(server.data / "pertinent.sqlite3")) as database:
        return database.execute(sql).fetchall()


class Rater(threading.Thread):
    """Saves once every `pause` seconds, each time with another status, and finishes a task at its third save."""

    def __init__(self, server, token, pause):
        super().__init__(daemon=True)
        self.server, self.pause, self.stopping = server, pause, threading.Event()
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
        self.acknowledged = []  # of (task, version, status)
        self.seconds, self.failures = [], []

    def call(self, method, path, body=None):
        self.connection.request(method, path, body and json.dumps(body).encode(), self.headers)
        answer = self.connection.getresponse()
        content = answer.read()
        if answer.status != 200:
            self.failures.append(f"{answer.status} from {method} {path}: {content[:200]}")
            raise http.client.HTTPException
        return json.loads(content)

    def run(self):
        tasks = []
        self.stopping.wait(random.random() * self.pause)
        while not self.stopping.is_set():
            began = time.perf_counter()
            try:
                tasks = tasks or self.call("GET", f"/api/studies/{STUDY}/next/")
                if not tasks:
                    self.failures.append("A rater ran out of tasks, so the load was lighter than stated.")
                    return
                if self.save(tasks[0]):
                    tasks.pop(0)
            except LOST:
                self.connection.close()
                tasks = []
            self.stopping.wait(max(0, began + self.pause - time.perf_counter()))
        self.connection.close()

    def save(self, task):
        status, done = ["present", "absent", "ambiguous"][task["version"] % 3], task["version"] >= 2
        labels = {"status": status, "temporality": "recent", "experiencer": "patient"}
        mention = {"start": 0, "end": 2, "text": task["text"][:2], **labels}
        began = time.perf_counter()
        saved = self.call(
            "PUT", f"/api/tasks/{task['id']}/", {"version": task["version"], "mentions": [mention], "done": done}
        )
        self.seconds.append(time.perf_counter() - began)
        self.acknowledged.append((task["id"], saved["version"], status))
        task["version"] = saved["version"]
        return done


@contextmanager
def rating(servers, tokens, pause):
    """The raters, at work and spread over the servers."""
    raters = [Rater(server, token, pause) for server, token in zip(cycle(servers), tokens)]
    for rater in raters:
        rater.start()
    try:
        yield raters
    finally:
        for rater in raters:
            rater.stopping.set()
        for rater in raters:
            rater.join()
