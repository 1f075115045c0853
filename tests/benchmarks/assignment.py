"""Time sampling, assignment and the lead's pages on a large study, while a rater goes on writing.

python tests/benchmarks/assignment.py [--items 100000]
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
PAGES = [
    "/",
    "/studies/big/",
    "/studies/big/design/",
    "/studies/big/guidelines/",
    "/studies/big/assign/",
    "/studies/big/assign/strata/?sample-by=concept&sample-unit=patient&sample-concept=gout",
    "/studies/big/assign/estimate/?sample-by=all&assign-scheme=overlap&assign-overlap=20",
    "/api/studies/big/assignment/",
    "/api/studies/big/assignment/tasks/?rater=r0&offset=1000",
]
# Another process asks for the write lock twenty times a second, and prints how long it waits.
WRITER = """
import sqlite3, sys, time
database = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None)
while True:
    began = time.perf_counter()
    database.execute("BEGIN IMMEDIATE")
    database.execute("COMMIT")
    print(time.perf_counter() - began, flush=True)
    time.sleep(0.05)
"""


def timed(title, action, database):
    writer = subprocess.Popen([sys.executable, "-c", WRITER, str(database)], stdout=subprocess.PIPE, text=True)
    first = writer.stdout.readline()
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    time.sleep(0.2)
    writer.terminate()
    waits = sorted(1000 * float(line) for line in [first, *writer.communicate()[0].split()])
    waited = f"a writer waited {waits[int(0.95 * len(waits))]:.0f} ms at the 95th percentile, {waits[-1]:.0f} at most"
    print(f"{title:<28}{wall:6.1f} s ({cpu:.1f} s of CPU); {waited}", flush=True)


def measure(count):
    from django.conf import settings
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.assignment.assigning import assign, release_rater
    from annotator.assignment.sampling import clear_sample, draw_sample
    from annotator.assignment.signals import tasks_changed
    from annotator.common.progress import no_progress
    from annotator.studies.creating import create_study
    from annotator.studies.designing import change_design
    from tests.helpers import load, member, note, run_jobs

    call_command("migrate", verbosity=0)
    lead = User.objects.create_user("lead")
    access = create_study(lead, "Big", mentions="open")
    raters = [member(access.study, f"r{n}", "rater") for n in range(6)]
    texts = ["She denies [fever].", "He has had a [cough] for a week.", "[Edema] is worse today."]
    notes = [
        note(f"n{n}", f"{texts[n % 3]} Visit {n}." + " Seen in clinic." * 20, patient=n // 3) for n in range(count)
    ]
    for each in notes[::50]:
        each.mentions[0].code = "gout"
    load(access, *notes)
    by_concept = {"unit": "patient", "by": "concept", "concept": "gout"}
    steps = {
        "regroup": lambda: (change_design(access, seed=1), run_jobs()),
        "stratified sample of 1,000": lambda: draw_sample(access, no_progress, [500, 500]),
        "300 patients by a concept": lambda: draw_sample(access, no_progress, [100], by_concept),
        "drop the sample": lambda: clear_sample(access),
        "assign to 5 raters": lambda: assign(access, raters[:5], overlap=0.25),
        "assign again": lambda: assign(access, raters[:5], overlap=0.25),
        "add a rater": lambda: assign(access, raters, overlap=0.25),
        "release a rater": lambda: (release_rater(access, raters[5]), run_jobs()),
    }
    print(f"{count:,} items")
    for title, step in steps.items():
        timed(title, step, settings.DATABASES["default"]["NAME"])

    with transaction.atomic():
        access.study.tasks.filter(position__lt=2**30).update(state="done", version=1, seconds=9)
        tasks_changed.send(None, study=access.study, item_ids=list(access.study.items.values_list("pk", flat=True)))
    client = Client(headers={"host": "localhost"})
    client.force_login(lead, backend="django.contrib.auth.backends.ModelBackend")
    for url in PAGES:
        times = []
        for _ in range(5):
            began = time.process_time()
            assert client.get(url).status_code == 200, url
            times.append(time.process_time() - began)
        print(f"{1000 * statistics.median(times):6.0f} ms of CPU  {url}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    items = parser.parse_args().items
    with TemporaryDirectory() as folder:
        os.environ.update(PERTINENT_DATA=folder, DJANGO_SETTINGS_MODULE="annotator.settings", DATABASE_URL="")
        sys.path.insert(0, str(ROOT))
        import django

        django.setup()
        measure(items)
