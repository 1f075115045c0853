"""A study full of things that could leak, each marked by a word that occurs nowhere else, and people in every role."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import override_settings

from annotator.accounts.credentials import password_path
from annotator.accounts.first_run import first_run_path
from annotator.accounts.models import User
from annotator.accounts.tokens import create_token
from annotator.adjudication.cases import case_basis
from annotator.adjudication.freezing import freeze
from annotator.adjudication.models import Decision, ReleaseItem
from annotator.adjudication.settling import basis_of, settle_study
from annotator.assignment.models import Task
from annotator.coaching.feedback import set_feedback
from annotator.coaching.models import Reply
from annotator.common.progress import no_progress
from annotator.corpus.models import Output
from annotator.exchange.downloading import start_export
from annotator.exchange.layers import Layer
from annotator.jobs.files import Folder, receive
from annotator.rating.models import Judgment
from annotator.reports.catching_up import TITLE, catch_up_job
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from annotator.studies.guidelines import save_guidelines
from annotator.studies.inviting import invite
from annotator.studies.staffing import remove_member
from annotator.workbench.versioning import save_rules
from assertion import ATTRIBUTES, Quote, learning
from assertion.papers.grounding.classifiers import CLASSIFIERS
from assertion.rules import RuleSet
from tests.helpers import PASSWORD, give_task, load, member, note, run_jobs
from tests.workbench_gold import site_notes

STUDY = "zqstudy"  # in the study's name and guidelines
TEXT = "zqtext"  # in the notes that no walking rater has
ASSIGNED = "zqassigned"  # in the notes of which the blind have a sentence to rate, with suggestions
UNAIDED = "zqunaided"  # in the notes that the blind are to rate unaided
ANSWER = "zqanswer"  # in comments, reasons and codes on the items that are finished
HIDDEN = "zqhidden"  # the same on the items that the blind have yet to rate, and in runs' output on the unaided ones
PRIVATE = "zqprivate"  # in the lead's own upload, job, draft and token

ROLES = {
    "lead": "lead",
    "blind-lead": "lead",
    "adjudicator": "adjudicator",
    "blind-adjudicator": "adjudicator",
    "rater": "rater",
    "viewer": "viewer",
    "removed": "lead",
}
BLIND = {"blind-lead", "blind-adjudicator", "rater"}
RULES = RuleSet.builtin("negex").source

# Each note's word, its part, and the status that Ann and Ben gave its mention.
NOTES = {
    "agreed": (TEXT, "development", "present", "present"),
    "disputed": (TEXT, "development", "absent", "present"),
    "decided": (TEXT, "test", "absent", "present"),
    "pilot": (TEXT, "development", "absent", "present"),
    "aided": (ASSIGNED, "development", "present", "ambiguous"),
    "blind-gold": (UNAIDED, "development", "present", "ambiguous"),
    "blind-test": (UNAIDED, "test", "present", "ambiguous"),
    "blind-waiting": (UNAIDED, "development", "absent", "present"),
    "blind-pilot": (UNAIDED, "development", "absent", "present"),
}
DECIDED = ["decided", "aided", "blind-gold", "blind-test"]


class Planted:
    """`ids` fills the parts of an address with the study's objects, and `own[name]` with that person's."""

    def __init__(self):
        self.people = {name: User.objects.create_user(name, password=PASSWORD) for name in ("outsider", "neighbour")}
        self.people["administrator"] = User.objects.create_superuser("administrator", password=PASSWORD)
        create_study(self.people["neighbour"], "Elsewhere", unit="sentence")
        self.access = create_study(None, "Trial", unit="sentence", pilot_review_open=True)
        self.study = self.access.study
        self.study.name = f"Trial {STUDY}"
        self.study.save()
        self.people |= {name: member(self.study, name, role) for name, role in ROLES.items()}
        self.tokens = {name: create_token(user, PRIVATE * (name == "lead")) for name, user in self.people.items()}
        self.own = {name: {"api_token": user.tokens.get().pk} for name, user in self.people.items()}
        self._rate()
        self._settle()
        self._transfer()
        self._assign()
        remove_member(self.access, self.people["removed"].pk)
        self._furnish()
        self._coach()

        self._derive()
        self.files = files()

    def acting(self, name):
        return Access(self.study, self.people[name], ROLES[name])

    def _rate(self):
        def notes(side):
            for name, (word, _, *statuses) in NOTES.items():
                text = f"{word.upper()} REVIEW:\n" * (name == "agreed") + f"No [{word} gout|{statuses[side]}] today."
                if name == "aided":  # a note that is hidden only in part
                    text += " No [rash] was seen."
                each = note(name, text, patient=f"{word} {name}", ward=word)
                yield replace(each, mentions=[replace(m, code=self._word(name, m)) for m in each.mentions])

        for side, rater in enumerate(["ann", "ben"]):
            load(self.access, *notes(side), rater=rater)
        quoted = (replace(each, unplaced=[Quote(self._word(each.id), {})]) for each in notes(0) if each.id != "aided")
        load(self.access, *notes(0), run="theirs")
        load(self.access, *quoted, run="invented")
        tasks = self.study.tasks.filter(rater__username="ann").select_related("item__document")
        self.items = {task.item.document.name: task.item for task in tasks.order_by("-item__start") if task.mentions}
        for name, item in self.items.items():
            self.study.documents.filter(name=name).update(split=NOTES[name][1])
            item.pilot, item.unaided = "pilot" in name, NOTES[name][0] == UNAIDED
            item.save()
            if name != "agreed":
                item.tasks.update(comment=self._word(name))
        self.blind = [item for name, item in self.items.items() if NOTES[name][0] != TEXT]
        for output in Output.objects.filter(document__name="aided"):
            output.mentions = [replace(mention, code=None) for mention in output.mentions]
            output.save()

    @staticmethod
    def _word(name, mention=None):
        finished = NOTES[name][0] == TEXT or (mention and mention.end - mention.start == len("rash"))
        return ANSWER if finished else HIDDEN

    def _settle(self):
        for name in DECIDED:
            item = self.items[name]
            gold = item.tasks.get(rater__username="ann").mentions
            item.decisions.create(number=1, basis=basis_of(item.tasks.all()), mentions=gold, reason=self._word(name))
        settle_study(self.study)
        freeze(self.access, "first")

    def _transfer(self):
        """Before anyone has a task, so that the exports hold what the blind may no longer see."""
        for name in "lead", "blind-lead", "removed":
            acting, word = self.acting(name), PRIVATE if name == "lead" else "own"
            job = start_export(acting, Layer.parse("gold"), "jsonl")
            upload = receive(acting, "notes", [SimpleUploadedFile(f"{word}.txt", f"No {word} gout.".encode())])
            run_jobs()
            self.study.jobs.filter(pk=job.pk).update(message=f"“{word}” is not in the text")
            self.study.drafts.create(author=acting.user, base="negex", source=f"# {word}\n{RULES}")
            self.own[name] |= {"job": job.pk, "export": job.arguments["token"], "upload": upload.token}
            terms = receive(acting, "vocabulary", [SimpleUploadedFile("terms.txt", word.encode())])
            (texts := Folder.make(acting.user, "texts")).finish({"mentions": [f'[[0, 1, {{}}, "{word}", [], null]]']})
            self.own[name] |= {"terms": terms.token, "texts": texts.token}
            acting.user.exposures.all().delete()

    def _assign(self):
        for name in BLIND:
            tasks = {item: give_task(item, self.people[name]) for item in self.blind}
            self.own[name]["task"] = tasks[self.items["blind-gold"]].pk
        for name in "lead", "removed":
            task = give_task(self.items["disputed"], self.people[name])
            Task.objects.filter(pk=task.pk).update(state="skipped", skip_reason=ANSWER)
            self.own[name]["task"] = task.pk
        settle_study(self.study)

    def _furnish(self):
        save_guidelines(self.access, f"Rate what is written, {STUDY}.")
        invitation, secret = invite(self.access)
        # The figures needn't be good, and the real learners are slow.
        with patch.dict(CLASSIFIERS, dict.fromkeys(CLASSIFIERS, CLASSIFIERS["majority"])):
            result = learning.run_experiment(note(f"n{n}", text) for n, text in enumerate(site_notes(12)))
        *_, uidb64, reset, _ = password_path(None, User.objects.get(username="ann")).split("/")
        self.ids = {
            "study": self.study.slug,
            "document": self.items["agreed"].document_id,
            "aided_document": self.items["aided"].document_id,
            "blind_document": self.items["blind-gold"].document_id,
            "import": self.study.imports.get(layer="run:theirs").pk,
            "run": self.study.runs.get(name="invented").pk,
            "item": self.items["disputed"].pk,
            "blind_item": self.items["blind-gold"].pk,
            "basis": case_basis(self.study, self.items["disputed"].tasks.all()),
            "member": User.objects.get(username="ben").pk,
            "invitation": invitation.pk,
            "secret": secret,
            "first_run": first_run_path().split("/")[-2],
            "uidb64": uidb64,
            "reset": reset,
            "algorithm": save_rules(self.access, "site", RULES).pk,
            "experiment": self.study.experiments.create(mentions=60, result=result).pk,
            "catching_up": self.study.jobs.create(title=TITLE, state="failed").pk,
        }

    def _coach(self):
        """The blind have finished a qualification on an item that they have yet to rate in the study itself."""
        study, lead, ben = self.study, self.people["lead"], User.objects.get(username="ben")
        agreed, hidden = self.items["agreed"], self.items["blind-gold"]
        finished = [(lead, agreed), (ben, agreed), (ben, hidden), *((self.people[name], hidden) for name in BLIND)]
        for rater, item in finished:
            study.qualifying_tasks.create(item=item, rater=rater, round=1, state="done")
        self.own["lead"]["qualifying"] = study.qualifying_tasks.create(
            item=self.items["decided"], rater=lead, round=2
        ).pk
        self.ids["comment"] = self.items["disputed"].tasks.get(rater=ben).pk
        set_feedback(self.access, open=True, earlier_reasons=True)
        for task in study.tasks.filter(item__in=[self.items["disputed"], hidden]):
            Reply.objects.create(task=task, text=HIDDEN if task.item == hidden else ANSWER)
        check = study.gold_checks.create(items=2)
        for group, item in enumerate([agreed, hidden]):
            place = {"item": item, "start": item.start, "end": item.end}
            check.findings.create(kind="repeated", group=group, mentions=item.outcome.mentions, **place)

    def _derive(self):
        """Or every report would work its rows out again, since each request is rolled back."""
        cache.clear()
        for release in None, self.study.releases.get().pk:
            catch_up_job(self.access, no_progress, release, [])

    def change_what_is_hidden(self):
        """Give other labels to every answer, and every run's output, that the blind must not learn of."""
        tasks = Task.objects.filter(item__in=self.blind, state="done")
        outputs = Output.objects.filter(document__in=[item.document_id for item in self.blind if item.unaided])
        entries, decisions = (table.objects.filter(item__in=self.blind) for table in (ReleaseItem, Decision))
        for row in [*tasks, *outputs, *entries, *decisions]:
            row.mentions = row.blind = [replace(mention, **_others(mention.labels())) for mention in row.mentions]
            row.save()
        for judgment in Judgment.objects.filter(task__in=tasks):
            judgment.labels = _others(judgment.labels)
            judgment.save()
        for decision in decisions:
            decision.basis = basis_of(decision.item.tasks.all())
            decision.save()
        settle_study(self.study)
        self._derive()


def _others(labels):
    return {name: ATTRIBUTES[name][ATTRIBUTES[name].index(value) - 1] for name, value in labels.items()}


def files():
    """The uploads and exports on the server."""
    found = {}
    for folder, _, names in os.walk(settings.DATA_DIR / "transfers"):
        found |= {path: path.read_bytes() for path in (Path(folder, name) for name in names)}
    return found


def restore_files(kept):
    shutil.rmtree(settings.DATA_DIR / "transfers")
    for path, content in kept.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def planted_study(folder):
    with override_settings(DATA_DIR=folder), rolled_back():
        yield Planted()
