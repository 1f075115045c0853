"""Raters save during large imports while servers and workers are killed. Is anything lost, refused or doubled?

python -m tests.benchmarks.crash [--raters 20] [--kills 50] [--servers 2 --database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import json
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks import load
from tests.benchmarks.load import query
from tests.servers import Server, wait_for

# Whether the server is killed, and whether its worker is.
VICTIMS = [(True, True), (False, True), (True, True), (True, False)]
ATTEMPTS = "SELECT coalesce(sum(attempt), 0) FROM annotator_job"
NEWEST_DOCUMENT = "SELECT max(id) FROM annotator_document"
UNFINISHED = "SELECT state FROM annotator_job WHERE state IN ('queued', 'running')"


def trial(servers, *, raters, kills, notes, items, longest_life=0.5):
    """The figures, and a list of what went wrong. The servers share a database, and are not yet started."""
    first, chance, imports, at_once = servers[0], random.Random(2001), 0, 0
    administrator, tokens = load.set_up_study(first, raters, items)
    attempts = query(first, ATTEMPTS)
    with ExitStack() as stack:
        for server in servers:
            stack.enter_context(server)
        with load.rating(servers, tokens, pause=0.25) as team:
            for kill in range(kills):
                # Every worker has an import in hand, and every kill falls while raters are saving.
                for _ in range(len(servers) - len(query(first, UNFINISHED))):
                    load.start_import(first, administrator, load.notes(f"import{imports}", notes, sentences=5))
                    imports += 1
                _wait_until_busy(first, team, attempts)
                if kill % 3 == 0:
                    _wait_until_storing(first)
                else:
                    time.sleep(chance.uniform(0, longest_life))
                at_once = max(at_once, query(first, UNFINISHED).count(("running",)))
                victim, (server_too, worker_too) = chance.choice(servers), VICTIMS[kill % len(VICTIMS)]
                wait_for(victim.workers)
                attempts = query(first, ATTEMPTS)
                victim.kill(server=server_too, worker=worker_too)
                if server_too:
                    victim.start()
        wait_for(lambda: not query(first, UNFINISHED), seconds=600)

    figures = {
        "kills": kills,
        "acknowledged saves": sum(len(rater.acknowledged) for rater in team),
        "slowest save, s": round(max(seconds for rater in team for seconds in rater.seconds), 2),
        "imports": imports,
        "times that a job was resumed": query(first, "SELECT sum(attempt - 1) FROM annotator_job")[0][0],
        "most jobs seen running at once": at_once,
    }
    return figures, list(_faults(servers, team, items + imports * notes))


def _wait_until_busy(server, team, attempts):
    """Until a save has gone through, and a worker has taken up a job since the last kill."""

    def saves():
        return sum(len(rater.acknowledged) for rater in team)

    before = saves()
    wait_for(lambda: saves() > before)
    wait_for(lambda: query(server, ATTEMPTS) != attempts or not query(server, UNFINISHED))


def _wait_until_storing(server):
    """An import checks its whole file before it writes, and some kills must fall in the writing."""
    before = query(server, NEWEST_DOCUMENT)
    wait_for(lambda: query(server, NEWEST_DOCUMENT) != before or not query(server, UNFINISHED), seconds=300)


def _faults(servers, team, documents):
    first = servers[0]
    history = query(first, "SELECT task_id, version, labels FROM annotator_judgment WHERE labels IS NOT NULL")
    stored = {
        (task, version, (json.loads(labels) if isinstance(labels, str) else labels)["status"])
        for task, version, labels in history
    }
    versions = dict(query(first, "SELECT id, version FROM annotator_task"))
    for rater in team:
        yield from rater.failures
        yield from (f"lost: {save}" for save in rater.acknowledged if save not in stored or versions[save[0]] < save[1])
    if not len(history) == len(stored) == sum(versions.values()):
        yield f"{sum(versions.values())} saves left {len(history)} judgments: one was doubled or half written"
    for table in ("document", "item", "output"):
        if (count := query(first, f"SELECT count(*) FROM annotator_{table}")[0][0]) != documents:
            yield f"{count} {table}s, not {documents}"
    yield from map(str, query(first, "SELECT id, state, message FROM annotator_job WHERE state <> 'done'"))
    if not first.environment["DATABASE_URL"] and query(first, "PRAGMA integrity_check") != [("ok",)]:
        yield "the database is damaged"
    yield from (
        line for server in servers for line in server.log.splitlines() if " ERROR " in line or " CRITICAL " in line
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, default=20)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--notes", type=int, default=20_000, help="in each import")
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--database-url", default="")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shared = {"PERTINENT_DATA": f"{folder}/data", "DATABASE_URL": given.database_url}
        servers = [Server(Path(folder, str(number)), **shared) for number in range(given.servers)]
        items = given.raters * (given.kills * 10 + 100)
        figures, faults = trial(servers, raters=given.raters, kills=given.kills, notes=given.notes, items=items)
    for name, value in figures.items():
        print(f"{name}: {value}")
    print(f"faults: {len(faults)}", *faults[:20], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
