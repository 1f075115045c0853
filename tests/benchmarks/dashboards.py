"""Time every report page on a large study, as it opens straight after one more save.

    python -m tests.benchmarks.dashboards SENTENCES.jsonl [--judgments 100000] [--unit document|sentence] [--keep DIR]

SENTENCES.jsonl is in the exchange format, with labelled mentions. Notes are made of six of its sentences each. Ten
simulated raters err now and then; a fifth of the items go to two of them, and a fifth are unaided. Times are of whole
requests through Django, with CPU time beside them. --keep leaves the study in a folder, for the next run to use.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import django

from assertion import ATTRIBUTES, Document, formats

SENTENCES_A_NOTE, RATERS, NOTES_AT_ONCE = 6, 10, 500
ERROR_RATE, OVERLAP, UNAIDED = 0.01, 0.2, 0.2


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name:44} {time.perf_counter() - wall:7.2f} s   CPU {time.process_time() - cpu:7.2f} s", flush=True)


def make_note(number, sentences, rng):
    """The note, and each of its sentences' bounds and mentions."""
    text, parts = "", []
    for sentence in rng.sample(sentences, SENTENCES_A_NOTE):
        at = len(text)
        mentions = [
            replace(m, start=m.start + at, end=m.end + at) for m in sorted(sentence.mentions, key=lambda m: m.span)
        ]
        parts.append((at, at + len(sentence.text), mentions))
        text += sentence.text + "\n\n"
    meta = {"patient": f"p{number // 3}", "kind": rng.choice(["clinic", "discharge", "radiology"])}
    return Document(f"n{number}", text, meta), parts


def rate(mentions, rng):
    def slip(mention):
        attribute = rng.choice(list(ATTRIBUTES))
        return replace(mention, **{attribute: rng.choice(ATTRIBUTES[attribute])})

    return [slip(mention) if rng.random() < 3 * ERROR_RATE else mention for mention in mentions]


def build(path, judgments, unit):
    """Rows go straight into the tables, since a million saves would take an hour."""
    from django.db import transaction
    from django.utils import timezone

    from annotator.accounts.models import User
    from annotator.adjudication.gold import settle
    from annotator.common.bulk import insert_rows
    from annotator.corpus import models
    from annotator.corpus.documents import split_of
    from annotator.corpus.runs import preannotator
    from annotator.rating.models import Task
    from annotator.studies.creation import create_study
    from annotator.studies.raters import ensure_rater

    rng, now = random.Random(1), timezone.now()
    sentences = [each for each in formats.read(path) if each.mentions]
    access = create_study(User.objects.create_user("lead"), "large", unit=unit, mentions="open")
    study, run = access.study, preannotator(access.study)
    raters = [ensure_rater(access, f"rater{number}").pk for number in range(RATERS)]
    notes = items = made = 0
    while made < judgments:
        documents, cuts, tasks, first = [], [], [], items + 1
        while made < judgments and len(documents) < NOTES_AT_ONCE:
            notes += 1
            note, parts = make_note(notes, sentences, rng)
            documents.append((notes, note.id, note.text, note.meta, note.group(), split_of(study, note.group())))
            whole = [(0, len(note.text), [mention for *_, mentions in parts for mention in mentions])]
            for start, end, mentions in parts if unit == "sentence" else whole:
                items, unaided = items + 1, rng.random() < UNAIDED
                cuts.append((items, notes, start, end, unaided))
                for rater in rng.sample(raters, 1 + (rng.random() < OVERLAP)):
                    answer, when = rate(mentions, rng), now - timedelta(days=60 * (1 - made / judgments))
                    seconds = len(answer) * rng.lognormvariate(1, 0.5)
                    tasks.append((items, rater, None if unaided else run.pk, answer, answer, when, seconds))
                    made += len(answer)
        with transaction.atomic():
            insert_rows(models.Document, ["id", "name", "text", "meta", "group", "split"], documents, study_id=study.pk)
            insert_rows(models.Item, ["id", "document_id", "start", "end", "unaided"], cuts, study_id=study.pk)
            names = ["item_id", "rater_id", "run_id", "mentions", "blind", "finished_at", "seconds"]
            insert_rows(Task, names, tasks, study_id=study.pk, state="done", version=1)
            settle(study, range(first, items + 1))
    print(f"{made:,} judgments on {items:,} items in {notes:,} notes")


def measure():
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.rating.saving import save_task
    from annotator.reports.backlog import catch_up_job
    from annotator.reports.tabs import TABS
    from annotator.studies.access import Access, command_access
    from annotator.studies.jobs import no_progress

    access, client = command_access("large"), Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.get(username="lead"), backend="django.contrib.auth.backends.ModelBackend")
    with timed("the job that works out every row, once"):
        catch_up_job(access, no_progress, None, [])
    root = "/studies/large/reports/"
    addresses = [f"{root}{name}/" for name in TABS]
    addresses += [f"{root}breakdowns/?by=meta.kind", f"{root}mentions/?cell=wrong", "/api/studies/large/report/"]
    tasks = access.study.tasks.select_related("rater").order_by("pk")[: 7 * (len(addresses) + 1) : 7]
    for address, task in zip([root, *addresses], tasks, strict=True):
        first, *rest = task.mentions
        changed = replace(first, status="absent" if first.status == "present" else "present")
        save_task(Access(access.study, task.rater), task.pk, version=task.version, mentions=[changed, *rest], done=True)
        with timed(address.removeprefix(root) or "summary, as a server's first request"):
            status = client.get(address).status_code
        assert status == 200, status
    with timed("the HTML report"):
        assert client.post(f"{root}document/").status_code == 200
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences")
    parser.add_argument("--judgments", type=int, default=100_000)
    parser.add_argument("--unit", choices=["document", "sentence"], default="document")
    parser.add_argument("--keep", metavar="DIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PERTINENT_DATA=args.keep or scratch, DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        from django.core.management import call_command

        from annotator.studies.models import Study

        call_command("migrate", verbosity=0)
        if not Study.objects.filter(slug="large").exists():
            build(args.sentences, args.judgments, args.unit)
        measure()


if __name__ == "__main__":
    main()
