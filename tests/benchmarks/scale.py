"""Time every page, API route and command on a small study and on one of 100,000 notes and 1,000,000 judgments.

    python -m tests.benchmarks.scale SENTENCES.jsonl FOLDER [--parts routes raters commands] [--unit sentence]

SENTENCES.jsonl is in the exchange format, with labelled mentions, and a note is six of its sentences. The studies are
built in FOLDER once, and each part works on a copy. The parts:

routes    every page and API route, worst first
raters    save and next task over HTTP; then fifty raters who save once a second, alone and beside heavy work
commands  every command, each as its own process
"""

import argparse
import multiprocessing
import os
import shutil
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import django
from django.utils.module_loading import import_string

from tests.benchmarks import exchange, load
from tests.benchmarks.calls import signed_in, time_rating
from tests.benchmarks.load import STUDY
from tests.benchmarks.serving import state_of, time_saves
from tests.servers import Server, wait_for

SMALL, RATERS, SMALL_TEAM = 1_000, 50, 5
PAGE_SECONDS, MOST_GROWTH = 0.3, 2
DASHBOARDS = ("report", "trial", "proposals")  # words in the names of routes that work figures out


def _call(data, function, arguments):
    os.environ.update(PERTINENT_DATA=str(data), DJANGO_SETTINGS_MODULE="annotator.settings", DATABASE_URL="")
    django.setup()
    return import_string(f"tests.benchmarks.{function}")(*arguments)


def apart(data, function, *arguments):
    """Call a function in a process of its own, since Django takes one data folder for a process's life."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, data, function, arguments).result()


@contextmanager
def copy_of(data):
    """A server, not yet started, on a copy of this data folder."""
    with tempfile.TemporaryDirectory(dir=data.parent) as folder:
        shutil.copytree(data, Path(folder, "data"))
        os.sync()  # or the first saves would wait for the copy to reach the disk
        yield Server(folder)


def routes(studies, given):
    found = []
    for data in studies.values():
        with copy_of(data) as server:
            found.append(apart(server.data, "scale_routes.time_routes", given.only))
    (small, _), (large, untimed) = found
    small = {title.removesuffix(" (refused)"): timing for title, timing in small.items()}
    print(f"\n{'ms':58}{'small':>7}{'large':>7}{'CPU':>7}{'first':>7}  queries")
    for title, timing in sorted(large.items(), key=lambda pair: -pair[1].wall):
        before = small[title.removesuffix(" (refused)")]
        times = "".join(f"{1000 * each:7.0f}" for each in (before.wall, timing.wall, timing.cpu, timing.first))
        kind = "dashboard" if any(word in title for word in DASHBOARDS) else "file" if "export" in title else "SLOW"
        print(f"{title:58}{times}{before.queries:5}{timing.queries:5}  {kind * (timing.wall > PAGE_SECONDS)}")
    if not given.only:
        print(f"Not timed, as they take only a form: {', '.join(untimed)}")


@contextmanager
def meanwhile(action):
    """Do this again and again, in a thread."""
    stopping = threading.Event()

    def repeat():
        while not stopping.is_set():
            action()

    with ThreadPoolExecutor(1) as pool:
        repeating = pool.submit(repeat)
        try:
            yield
        finally:
            stopping.set()
        repeating.result()


def raters(studies, given):
    names, medians = [f"rater{number}" for number in range(RATERS)], {}
    print()
    for size, data in studies.items():
        with copy_of(data) as server, server:
            times = time_rating(signed_in(server, names[:SMALL_TEAM]), 15)
            medians[size] = {name: each["median"] for name, each in times.items()}
            if size == "large":
                crowd(server, names, given.seconds)
    for title, name in ("next task", "next_ms"), ("save", "save_ms"):
        small, large = medians["small"][name], medians["large"][name]
        verdict = "met" if large <= MOST_GROWTH * small else "MISSED"
        print(f"{title}: median {small:.1f} ms in the small study and {large:.1f} ms in the large ({verdict})")


def crowd(server, names, seconds):
    administrator, *tokens = server.tokens(["lead", *names])
    [lead] = signed_in(server, ["lead"])
    time_saves(server, tokens, seconds, "alone")
    tabs = cycle(["", "agreement/", "accuracy/", "comparison/", "breakdowns/"])
    with meanwhile(lambda: lead("GET", f"/studies/{STUDY}/reports/{next(tabs)}")):
        time_saves(server, tokens, seconds / 2, "while a lead opens one dashboard after another")
    with meanwhile(lambda: lead("POST", f"/api/studies/{STUDY}/export/", json={"layer": "rater:rater1"})):
        time_saves(server, tokens, seconds / 2, "while a lead exports over the API")
    job = lead("POST", f"/api/studies/{STUDY}/releases/", json={"name": "another"})[0].json()["id"]
    time_saves(server, tokens, seconds / 2, "while a release is frozen")
    wait_for(lambda: state_of(server, job) == "done")
    job = load.start_import(server, administrator, load.notes("large", 30_000, sentences=20))
    time_saves(server, tokens, seconds / 2, "during an import")
    print(f"the import was then: {state_of(server, job)}")


def commands(studies, given):
    for size, data in studies.items():
        print(f"\nCommands on the {size} study")
        with copy_of(data) as server:
            folder = server.folder
            out, archive, backup, more, terms = (folder / name for name in ("out", "a.zip", "b", "n.jsonl", "t.txt"))
            more.write_text(load.notes("more", 1_000))
            terms.write_text("\n".join(load.FINDINGS))
            team = [f"--rater=rater{number}" for number in range(RATERS if size == "large" else SMALL_TEAM)]
            for title, *arguments in [
                ("account", "account", "rater1"),
                ("token", "token", "rater1"),
                ("demo", "demo"),
                ("report", "report", STUDY),
                ("export the gold", "export", STUDY, "--output", out),
                ("export one rater's", "export", STUDY, "--layer=rater:rater1", "--output", out),
                ("ingest 1,000 more notes", "ingest", STUDY, more),
                ("assign them", "assign", STUDY, *team),
                ("backup", "backup", backup),
                ("export_archive", "export_archive", STUDY, archive),
                ("vocabulary, which labels every note again", "vocabulary", STUDY, terms),
                ("delete a document", "delete", STUDY, "--document=n7", "--yes"),
                ("delete the study", "delete", STUDY, "--yes"),
                ("import_archive", "import_archive", archive, "--name=copy"),
                ("restore", "restore", backup, "--overwrite"),
            ]:
                if given.only in title:
                    exchange.run(folder, title, *arguments)
            began = time.perf_counter()
            with server:
                print(f"{'serve, with its worker':52} {time.perf_counter() - began:7.2f} s")


PARTS = {part.__name__: part for part in (routes, raters, commands)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["routes", "raters"])
    parser.add_argument("--notes", type=int, default=100_000)
    parser.add_argument("--unit", choices=["document", "sentence"], default="document")
    parser.add_argument("--seconds", type=int, default=20, help="for which the fifty raters save alone")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="only the routes or commands with this in their title"
    )
    given = parser.parse_args()
    studies = {}
    for size, notes, team in ("small", SMALL, SMALL_TEAM), ("large", given.notes, RATERS):
        studies[size] = given.folder.resolve() / f"{given.unit}-{notes}"
        print(f"{size}: {apart(studies[size], 'scale_study.prepare', given.sentences, notes, team, given.unit)}")
    for part in given.parts:
        PARTS[part](studies, given)


if __name__ == "__main__":
    main()
