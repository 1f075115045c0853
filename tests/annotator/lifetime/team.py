"""A lead, three raters and an adjudicator who act at random, on a real study and on its model alike."""

from contextlib import suppress
from typing import NamedTuple
from unittest.mock import patch

import pytest
from django.db import OperationalError
from django.http import Http404

from annotator.adjudication.cases import open_case
from annotator.adjudication.deciding import decide
from annotator.adjudication.freezing import freeze
from annotator.adjudication.settling import settle
from annotator.assignment.models import Task
from annotator.assignment.reopening import cancel_reopening, reopen
from annotator.common.errors import Conflict
from annotator.rating.saving import save_task
from annotator.studies import reshaping
from annotator.studies.access import Right, access_to
from annotator.studies.deleting import delete_document
from annotator.studies.designing import change_design
from annotator.studies.staffing import remove_member
from assertion import STANDARD, Document, InputError, Mention
from tests.annotator.lifetime.model import DISPUTE, NO_MENTION, Model, Note, Work, mention_by_policy
from tests.helpers import correct, give_task, item_of, load, run_jobs

TEXT = "No gout, old rash."
SPANS = {"gout": (3, 7), "rash": (13, 17)}
USUAL = {"gout": {"status": "absent"}, "rash": {"temporality": "historical"}}
MOST_NOTES = 4


def as_mentions(labels):
    return [Mention.labelled(*SPANS[word], each) for word, each in sorted(labels.items())]


def as_labels(mentions):
    return {TEXT[mention.start : mention.end]: mention.labels() for mention in mentions}


class NothingToDoItOn(Exception):
    pass


class Frozen(NamedTuple):
    gold: dict
    notes: set


class Team:
    WEIGHTS = {
        "add_note": 3, "assign": 5, "rate": 14, "leave_half_done": 1, "skip": 2, "comment": 2, "decide": 7,
        "exclude": 1, "reopen": 2, "cancel_reopening": 2, "remove_rater": 1, "change_policy": 3, "change_attributes": 3,
        "change_other": 1, "crash_in_a_change": 1, "freeze": 1, "import_rater": 2, "import_gold": 1, "delete": 1,
        "correct_patient": 2,
    }  # fmt: skip

    def __init__(self, study, lead, adjudicator, raters, random):
        self.study, self.random, self.people = study, random, {"lead": lead, "adjudicator": adjudicator}
        self.raters = {rater.username: rater for rater in raters}
        self.model, self.releases, self.count = Model(list(STANDARD.names)), {}, 0

    def act(self):
        while True:
            [name] = self.random.choices(list(self.WEIGHTS), self.WEIGHTS.values())
            self.count += 1
            with suppress(NothingToDoItOn):
                getattr(self, name)()
                return name

    def access(self, name="lead"):
        return access_to((self.people | self.raters)[name], self.study.slug, Right.ENTER)

    def _pick(self, choices):
        if not (choices := list(choices)):
            raise NothingToDoItOn
        return self.random.choice(choices)

    def _works(self, *states):
        notes = self.model.notes.items()
        return [
            (name, rater, work) for name, note in notes for rater, work in note.work.items() if work.state in states
        ]

    def _opinion(self):
        """Mostly the usual one, so that raters often agree."""
        labels = {word: STANDARD.defaults | usual for word, usual in USUAL.items() if self.random.random() < 0.9}
        for each in labels.values():
            if self.random.random() < 0.3:
                name = self.random.choice(["status", "status", "temporality"])
                each[name] = self.random.choice(STANDARD.values[name])
        return labels

    def _document(self, name, labels=None):
        return Document(name, f"{TEXT} Visit {name}.", mentions=None if labels is None else as_mentions(labels))

    def add_note(self):
        if len(self.model.notes) >= MOST_NOTES:
            raise NothingToDoItOn
        load(self.access(), self._document(name := f"n{self.count}"))
        self.model.notes[name] = Note()
        for _ in range(self.random.randint(1, 3)):
            self.assign(name)

    def assign(self, only=None):
        free = [
            (name, rater) for name, note in self.model.notes.items() for rater in self.raters if rater not in note.work
        ]
        name, rater = self._pick(each for each in free if only in (None, each[0]))
        give_task(item_of(self.study, name), self.raters[rater])
        self.model.notes[name].work[rater] = Work()

    def _save(self, chosen, state=None, labels=None, comment=None):
        name, rater, work = chosen
        state, labels = state or work.state, work.labels if labels is None else labels
        task = Task.objects.get(item=item_of(self.study, name), rater=self.raters[rater])
        # A screen sends only the labels that it shows.
        mentions, skip = as_mentions(self.model.only_asked(labels)), "Wrong patient" if state == "skipped" else None
        options = {"done": state == "done", "skip": task.skip_reason or skip if skip else None, "comment": comment}
        save_task(self.access(rater), task.pk, version=task.version, mentions=mentions, **options)
        self.model.save(work, labels, state, comment)

    def rate(self):
        works = (self.random.random() < 0.85 and self._works("open")) or self._works("done", "skipped")
        self._save(self._pick(works), "done", self._opinion())

    def leave_half_done(self):
        self._save(self._pick(self._works("open", "done")), "open", self._opinion())

    def skip(self):
        self._save(self._pick(self._works("open", "done")), "skipped")

    def comment(self):
        self._save(self._pick(self._works("done")), comment=f"Remark {self.count}")

    def decide(self, how="decided"):
        model, access = self.model, self.access("adjudicator")
        queue = [name for name, note in model.notes.items() if model.queued(note)]
        name = self._pick((self.random.random() < 0.8 and queue) or model.notes)
        note, item = model.notes[name], item_of(self.study, name)
        if (model.outcome(note) or ["waiting"])[0] == "waiting":
            with pytest.raises(Http404):
                open_case(access, item.pk)
            raise NothingToDoItOn
        case, labels = open_case(access, item.pk), {} if how == "excluded" else self._opinion()
        if note.decided is None and how == "decided":
            self._take_what_is_filled_in(note, case, labels)
        options = {"mentions": as_mentions(labels), "reason": "So it reads", "exclude": how == "excluded"}
        decide(access, item.pk, number=case["number"], basis=case["basis"], **options)
        model.decide(note, labels, how)

    def _take_what_is_filled_in(self, note, case, labels):
        """The screen must open with the policy's answer wherever it has one."""
        model = self.model
        for point in case["points"]:
            word = TEXT[point["start"] : point["end"]]
            expected = mention_by_policy(note.done(), word, model.asked, model.policy)
            shown = point["answer"] and {name: value for name in model.asked if (value := point["answer"][0][name])}
            if expected == DISPUTE:
                assert shown is None or len(shown) < len(model.asked)
            elif expected == NO_MENTION:
                assert shown == []
                labels.pop(word, None)
            else:
                assert shown == expected
                labels[word] = STANDARD.defaults | expected

    def exclude(self):
        self.decide("excluded")

    def reopen(self):
        name, rater, work = self._pick(self._works("done", "skipped"))
        reopen(self.access(), self.raters[rater], "Look again", document=name)
        work.state, work.sent_back_from = "open", work.state

    def _put_back(self, rater):
        for _, whose, work in self._works("open"):
            if whose == rater and work.sent_back_from:
                work.state, work.sent_back_from = work.sent_back_from, ""

    def cancel_reopening(self):
        rater = self._pick(rater for _, rater, work in self._works("open") if work.sent_back_from)
        cancel_reopening(self.access(), self.raters[rater])
        self._put_back(rater)

    def remove_rater(self):
        """They join again at once, so that the team does not run out."""
        user = self.raters[rater := self._pick(self.raters)]
        remove_member(self.access(), user.pk)
        self.study.memberships.create(user=user, role="rater")
        self._put_back(rater)
        for name, whose, work in self._works("open"):
            if whose == rater and work.started:
                work.state = "skipped"
            elif whose == rater:
                del self.model.notes[name].work[rater]

    def _other_policy(self):
        return self._pick(each for each in ("adjudicated", "majority", "ambiguous") if each != self.model.policy)

    def change_policy(self):
        self.model.policy = self._other_policy()
        change_design(self.access(), gold_policy=self.model.policy)

    def change_attributes(self):
        self.model.asked = self.random.choice([["status"], ["temporality"], *[list(STANDARD.names)] * 2])
        change_design(self.access(), attributes=self.model.asked)

    def change_other(self):
        change_design(self.access(), merge_repeated_terms=not self.access().study.merge_repeated_terms)

    def crash_in_a_change(self):
        def half_way(study, progress):
            settle(study, list(study.items.values_list("pk", flat=True)[::2]))
            raise OperationalError("database or disk is full")

        if not self.model.notes:
            raise NothingToDoItOn
        self.model.policy = self._other_policy()
        with patch.object(reshaping, "settle_study", half_way), pytest.raises(OperationalError):
            change_design(self.access(), gold_policy=self.model.policy)
        with pytest.raises(Conflict):
            freeze(self.access(), "half changed")
        self.study.jobs.all().delete()  # or the worker would wait a minute since its last try
        reshaping.resume_changes()
        run_jobs()

    def freeze(self):
        if not (gold := self.model.gold()):
            raise NothingToDoItOn
        freeze(self.access(), name := f"v{self.count}")
        self.releases[name] = Frozen(
            gold, {each for each, note in self.model.notes.items() if self.model.outcome(note)}
        )

    def import_rater(self):
        name = self._pick(self.model.notes)
        note, rater, labels = self.model.notes[name], self._pick(self.raters), self.model.only_asked(self._opinion())
        if note.work.get(rater, Work()).started:
            # Whether it is the same or is refused, work that is there stays as it is.
            with suppress(InputError):
                load(self.access(), self._document(name, labels), rater=rater)
        else:
            load(self.access(), self._document(name, labels), rater=rater)
            self.model.save(note.work.setdefault(rater, Work()), labels, "done")

    def import_gold(self):
        name = self._pick(self.model.notes)
        note, labels = self.model.notes[name], self.model.only_asked(self._opinion())
        if note.decided or name in self.model.gold():
            with suppress(InputError):
                load(self.access(), self._document(name, labels), gold=True)
        else:
            load(self.access(), self._document(name, labels), gold=True)
            self.model.decide(note, labels, "imported")

    def correct_patient(self):
        """The model stays as it is: no gold may change, and no release."""
        development = self.study.documents.filter(split="development").values_list("name", flat=True)
        name, before, patient = self._pick(self.model.notes), set(development.all()), self.random.choice("ab")
        correct(self.access(), Document(name, self._document(name).text, {"patient": patient}))
        theirs = self.study.documents.filter(group=f"patient:{patient}")
        assert theirs.filter(name=name).exists()
        assert theirs.values("split").distinct().count() == 1
        assert before <= set(development.all()) or not any(map(self.model.outcome, self.model.notes.values()))

    def delete(self):
        name = self._pick(self.model.notes)
        delete_document(self.access(), self.study.documents.get(name=name), name)
        del self.model.notes[name]
        # A release rests on every note that had any work on it, gold or not.
        self.releases = {release: each for release, each in self.releases.items() if name not in each.notes}
