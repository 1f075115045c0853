"""A study in mid-course, of any size, with rows in every table that a page reads.

Rows go straight into the tables, since a million saves would take an hour.
"""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

import assertion
from annotator.accounts.tokens import create_token
from annotator.adjudication.freezing import freeze
from annotator.adjudication.models import Decision
from annotator.adjudication.settling import Rating, basis_of, settle
from annotator.assignment.models import Task
from annotator.audit.models import Event
from annotator.common.bulk import chunks, insert_rows
from annotator.corpus.models import Document, Item, Output
from annotator.corpus.runs import preannotator
from annotator.corpus.storing import split_of
from annotator.rating.models import Judgment
from annotator.studies.enrolling import ensure_rater
from annotator.studies.guidelines import save_guidelines
from annotator.studies.inviting import invite
from annotator.workbench.drafting import keep_draft
from annotator.workbench.versioning import rules_named, save_rules
from assertion import ATTRIBUTES

OVERLAP, UNAIDED, FINISHED, DECIDED = 0.31, 0.2, 0.9, 0.7
SENTENCES_A_NOTE, PILOT_ITEMS, COMMENT_EVERY, ERROR_RATE = 6, 3, 20, 0.03


def notes_for(judgments, sentences):
    """How many notes give about this many judgments."""
    mentions = SENTENCES_A_NOTE * sum(len(each.mentions) for each in sentences) / len(sentences)
    return round(judgments / (mentions * (1 + OVERLAP) * FINISHED))


def add_work(access, sentences, notes, raters):
    """More notes, shared among the lead and this many raters. Most are rated, and most disputes are decided."""
    study, before = access.study, access.study.documents.count()
    team = [ensure_rater(access, f"rater{number}") for number in range(raters)]
    for place, rater in enumerate(team):
        study.memberships.filter(user=rater).update(place=place)
    rng, run = random.Random(before), preannotator(study)
    for numbers in chunks(range(before, before + notes)):
        with transaction.atomic():
            items = _add_notes(study, run, [_make_note(number, sentences, rng) for number in numbers], rng)
            when = timezone.now() - timedelta(days=60 * (1 - numbers[-1] / (before + notes)))
            _add_tasks(access, run, items, [*team, access.user], when, rng)
            if numbers[0] == before:
                Item.objects.filter(pk__in=[key for key, *_ in items[:PILOT_ITEMS]]).update(pilot=True)


def add_trappings(access, name, experiment):
    """One more of each thing that a lead makes by hand. `experiment` is a result of `run_experiment`."""
    access.study.experiments.create(author=access.user, mentions=0, result=experiment)
    freeze(access, name)
    save_guidelines(access, f"Guidelines, as of {name}.")
    invite(access)
    create_token(access.user, name)
    source = rules_named(access, "negex").source + f"\n[absent, forward]\n{name}\n"
    keep_draft(access, str(save_rules(access, "site", source, "negex")), f"{source}\n# A draft\n")


def _make_note(number, sentences, rng):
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
    return assertion.Document(f"n{number}", text, meta), parts


def _rate(mentions, rng):
    def slip(mention):
        attribute = rng.choice(list(ATTRIBUTES))
        return replace(mention, **{attribute: rng.choice(ATTRIBUTES[attribute])})

    return [slip(mention) if rng.random() < ERROR_RATE else mention for mention in mentions]


def _insert(model, names, rows, **shared):
    """The new rows' keys."""
    keys = model.objects.order_by("pk").values_list("pk", flat=True)
    last = keys.last() or 0
    insert_rows(model, names, rows, **shared)
    return list(keys.filter(pk__gt=last))


def _add_notes(study, run, notes, rng):
    """Each new item's key, whether it is unaided, and its true mentions."""
    rows = [(note.id, note.text, note.meta, note.group(), split_of(study, note.group())) for note, _ in notes]
    documents = _insert(Document, ["name", "text", "meta", "group", "split"], rows, study_id=study.pk)
    outputs, cuts = [], []
    for document, (note, parts) in zip(documents, notes, strict=True):
        found = [mention for *_, mentions in parts for mention in mentions]
        outputs.append((document, found))
        for start, end, mentions in parts if study.unit == "sentence" else [(0, len(note.text), found)]:
            cuts.append((document, start, end, rng.random() < UNAIDED, mentions))
    insert_rows(Output, ["document_id", "mentions"], outputs, run_id=run.pk)
    items = _insert(Item, ["document_id", "start", "end", "unaided"], [cut[:4] for cut in cuts], study_id=study.pk)
    return [(key, *cut[3:]) for key, cut in zip(items, cuts, strict=True)]


def _add_tasks(access, run, items, team, when, rng):
    done, left, events, answers = [], [], [], defaultdict(list)
    for number, (item, unaided, truth) in enumerate(items):
        comment = "" if number % COMMENT_EVERY else "A hard one."
        for rater in rng.sample(team, 1 + (rng.random() < OVERLAP)):
            position = rng.getrandbits(30)
            if position > FINISHED * 2**30:
                left.append((item, rater.pk, position))
                continue
            answer, shown = _rate(truth, rng), None if unaided else run.pk
            seconds = len(answer) * rng.lognormvariate(1, 0.5)
            done.append((item, rater.pk, position, shown, seconds, comment, answer, answer))
            answers[item].append(Rating(item, "done", when, None, shown, comment, False, answer, {}))
            for action in "viewed items to rate", "started task", "finished task":
                events.append((rater.username, action, f"item {item}"))

    study, names = access.study, ["item_id", "rater_id", "position"]
    insert_rows(Task, names, left, study_id=study.pk)
    names += ["run_id", "seconds", "comment", "mentions", "blind"]
    tasks = _insert(Task, names, done, study_id=study.pk, state="done", version=1, served_at=when, finished_at=when)
    judgments = [(task, *m.span, m.labels()) for task, row in zip(tasks, done, strict=True) for m in row[-1]]
    insert_rows(Judgment, ["task_id", "start", "end", "labels"], judgments, version=1, at=when)
    insert_rows(Event, ["actor", "action", "detail"], events, study_id=study.pk, at=when)

    disputed = [(item, truth) for item, _, truth in items if any(each.mentions != truth for each in answers[item])]
    decisions = [(item, basis_of(answers[item]), truth) for item, truth in disputed if rng.random() < DECIDED]
    insert_rows(Decision, ["item_id", "basis", "mentions"], decisions, number=1, adjudicator_id=access.user.pk)
    settle(study, [item for item, *_ in items])
