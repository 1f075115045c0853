"""Time the workbench's pages and jobs on a development part made of copies of a gold corpus.

python tests/benchmarks/workbench.py GOLD.jsonl [--mentions 10000] [--experiment]
"""

import argparse
import os
import statistics
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
PAGES, API = "/studies/big/workbench/", "/api/studies/big/workbench/"
PATIENTS = 500


def timed(title, *actions):
    times = []
    for action in actions:
        wall, cpu = time.perf_counter(), time.process_time()
        response = action()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
        assert response is None or response.status_code < 400, response.content
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{title:<44}{wall:7.3f} s ({cpu:.3f} s of CPU)", flush=True)


def development_copies(study, path, mentions):
    from annotator.corpus.storing import split_of
    from assertion.formats import read

    documents = [document for document in read(path) if document.mentions]
    patients = [n for n in range(PATIENTS) if split_of(study, f"patient:{n}") == "development"]
    for number in count():
        document = documents[number % len(documents)]
        yield replace(document, id=str(number), meta={"patient": patients[number % len(patients)]})
        if (mentions := mentions - len(document.mentions)) <= 0:
            return


def measure(args):
    from django.core.management import call_command
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.assignment.assigning import assign
    from annotator.studies.creating import create_study
    from assertion.rules import RuleSet
    from tests.helpers import load, member, run_jobs

    call_command("migrate", verbosity=0)
    access = create_study(User.objects.create_user("lead"), "big")
    documents = list(development_copies(access.study, args.gold, args.mentions))
    load(access, *documents, gold=True)
    print(f"{sum(len(each.mentions) for each in documents):,} mentions in {len(documents):,} documents")
    client = Client(headers={"host": "localhost"})
    client.force_login(access.user, backend="django.contrib.auth.backends.ModelBackend")
    source = RuleSet.builtin("pertinent").source

    def post(part, added=""):
        return lambda: client.post(PAGES + part, {"base": "pertinent", "source": source + added})

    def job(route, **fields):
        timed(f"start {route}", lambda: client.post(API + route, fields, "application/json"))
        timed("  its job", run_jobs)
        assert access.study.jobs.latest("pk").state == "done"

    timed("open the editor", *[lambda: client.get(PAGES + "rule/")] * 3)
    timed("first scores, nothing in memory", post("trial/"))
    words = ["with", "after", "shows", "has", "for"]
    timed("scores after a new cue", *[post("trial/", f"\n[absent, forward]\n{word}") for word in words])
    timed("scores after a new term", *[post("trial/", f"\n[add terms]\n{word}") for word in words])
    job("proposals/", source=source)
    job("training/")
    load(access, *[replace(each, id=f"new {each.id}") for each in documents])
    assign(access, [member(access.study, "ann", "rater")])
    job(f"algorithms/{access.study.algorithms.get().pk}/ordering/")
    if args.experiment:
        job("experiments/")
    for page in "", "models/", "experiments/":
        timed(f"page {PAGES}{page}", *[lambda page=page: client.get(PAGES + page)] * 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("--mentions", type=int, default=10_000)
    parser.add_argument("--experiment", action="store_true", help="also run the 2012 experiment")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ.update(PERTINENT_DATA=folder, DJANGO_SETTINGS_MODULE="annotator.settings", DATABASE_URL="")
        sys.path.insert(0, str(ROOT))
        import django

        django.setup()
        measure(arguments)
