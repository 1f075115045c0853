"""Time every report page on a large study, straight after one more save and with nothing changed.

    python -m tests.benchmarks.dashboards SENTENCES.jsonl [--judgments 100000] [--unit document|sentence] [--keep DIR]

SENTENCES.jsonl is in the exchange format, with labelled mentions. Notes are made of six of its sentences each. Ten
simulated raters err now and then; a third of the items go to two of them, and a fifth are unaided. Times are of whole
requests through Django, with CPU time beside them. --keep leaves the study in a folder, for the next run to use.
--concepts makes it a sample of patients, with ten attributes, twenty concepts and an imported run.
"""

import argparse
import csv
import os
import random
import resource
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import django

from assertion import STANDARD, Schema, formats
from assertion.schema import Attribute

RATERS = 10


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name:44} {time.perf_counter() - wall:7.2f} s   CPU {time.process_time() - cpu:7.2f} s", flush=True)


def add_concepts(access, sentences):
    """Seven more attributes, and a term list that puts every mention's words under one of twenty concepts."""
    from annotator.corpus.vocabularies import adopt_vocabulary, options_from
    from annotator.studies.designing import change_design

    own = [Attribute(f"own{number}", ("none", "mild", "severe"), "none") for number in range(7)]
    change_design(access, schema=Schema((*STANDARD.attributes, *own)))
    codes, rng = {}, random.Random(0)
    for sentence in sentences:
        for mention in sentence.mentions:
            mention.code = codes.setdefault(sentence.text[slice(*mention.span)].lower(), f"C{len(codes) % 20}")
            mention.own = {each.name: rng.choice(each.values) for each in own}
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        csv.writer(file).writerows([("term", "code"), *codes.items()])
        file.flush()
        adopt_vocabulary(access, Path(file.name), "terms.csv", options_from({}))


def add_run_and_sample(access):
    """The pre-annotation again as an imported run; and every patient drawn, from one of three strata."""
    from annotator.common.bulk import insert_rows
    from annotator.corpus.models import Output

    study = access.study
    outputs = list(Output.objects.values_list("document", "mentions"))
    insert_rows(Output, ["document_id", "mentions"], outputs, run_id=study.runs.create(name="run", imported=True).pk)
    patients = sorted(set(study.documents.values_list("group", flat=True)))
    for number in range(3):
        drawn = patients[number::3]
        stratum = study.strata.create(name=f"s{number}", size=len(drawn), population=len(drawn) * 5**number)
        study.items.filter(document__group__in=drawn).update(stratum=stratum)
    study.sampling = {"unit": "patient", "by": "concept", "concept": "C0", "run": "run", "field": ""}
    study.save()


def build(path, judgments, unit, concepts):
    from annotator.accounts.models import User
    from annotator.rating.models import Judgment
    from annotator.studies.creating import create_study
    from tests import busy_study

    sentences = [each for each in formats.read(path) if each.mentions]
    access = create_study(User.objects.create_user("lead"), "large", unit=unit, mentions="open")
    if concepts:
        add_concepts(access, sentences)
    busy_study.add_work(access, sentences, busy_study.notes_for(judgments, sentences), RATERS)
    if concepts:
        add_run_and_sample(access)
    print(f"{Judgment.objects.count():,} judgments on {access.study.items.count():,} items")


def measure():
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.adjudication.freezing import freeze
    from annotator.common.progress import no_progress
    from annotator.rating.saving import save_task
    from annotator.reports.catching_up import catch_up_job
    from annotator.reports.releasing import store_report
    from annotator.reports.tabs import TABS
    from annotator.studies.access import Access, command_access
    from annotator.studies.deleting import delete_document

    access, client = command_access("large"), Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.get(username="lead"), backend="django.contrib.auth.backends.ModelBackend")
    with timed("the job that runs every algorithm, once"):
        catch_up_job(access, no_progress, None, [])
    root = "/studies/large/reports/"
    addresses = [f"{root}{name}/" for name in TABS]
    addresses += [f"{root}breakdowns/?by=meta.kind", f"{root}mentions/?cell=wrong", "/api/studies/large/report/"]
    if access.study.sampling:
        addresses += [
            f"{root}{name}/?level={level}" for name in ("summary", "accuracy") for level in ("note", "mention")
        ]
    tasks = (
        access.study.tasks.filter(state="done").select_related("rater").order_by("pk")[: 7 * (len(addresses) + 1) : 7]
    )
    for address, task in zip([root, *addresses], tasks, strict=True):
        first, *rest = task.mentions
        changed = replace(first, status="absent" if first.status == "present" else "present")
        save_task(Access(access.study, task.rater), task.pk, version=task.version, mentions=[changed, *rest], done=True)
        with timed(address.removeprefix(root) or "summary, as a server's first request"):
            status = client.get(address).status_code
        assert status == 200, status
        with timed("  unchanged"):
            assert client.get(address).status_code == 200
    document = access.study.documents.latest("pk")
    delete_document(access, document, document.name)
    with timed("summary, after deleting a note"):
        assert client.get(root).status_code == 200
    name = f"v{access.study.releases.count() + 1}"
    with timed("freezing a release"):
        release = freeze(access, name)
    with timed("storing its report"):
        store_report(release)
    with timed("its summary"):
        assert client.get(root, {"release": name}).status_code == 200
    with timed("the HTML report"):
        assert client.post(f"{root}document/").status_code == 200
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences")
    parser.add_argument("--judgments", type=int, default=100_000)
    parser.add_argument("--unit", choices=["document", "sentence"], default="document")
    parser.add_argument("--keep", metavar="DIR")
    parser.add_argument("--concepts", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PERTINENT_DATA=args.keep or scratch, DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        from django.core.management import call_command

        from annotator.studies.models import Study

        call_command("migrate", verbosity=0)
        if not Study.objects.filter(slug="large").exists():
            build(args.sentences, args.judgments, args.unit, args.concepts)
        measure()


if __name__ == "__main__":
    main()
