"""Short ways to put data in a study."""

from copy import deepcopy

from django.db import transaction
from django_tasks_db.models import DBTaskResult

from annotator.accounts.models import User
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.demo.notation import note as note
from annotator.exchange.corrected_fields import match_fields
from annotator.exchange.correcting import correct_fields
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.models import Membership
from assertion.formats import Summary

PASSWORD = "correct horse battery"


def load(access, *notes, rater=None, gold=False, run=None):
    """Import documents, as `pertinent ingest` would with the same option, but leaving the study's attributes alone."""
    kind = LayerKind.RATER if rater else LayerKind.GOLD if gold else LayerKind.RUN if run else LayerKind.NOTES
    options = ImportOptions(Layer(kind, str(rater or run or "")), take_attributes=False)
    return import_documents(access, deepcopy(notes), options)


def correct(access, *notes, by="", afresh=False):
    """Give the study's notes these notes' fields, as `pertinent correct` would."""
    return correct_fields(access, match_fields(access.study, deepcopy(notes), Summary()), by, afresh)


def member(study, name, role):
    user = User.objects.create_user(name, password=PASSWORD)
    Membership.objects.create(study=study, user=user, role=role)
    return user


def item_of(study, name):
    return study.items.filter(document__name=name).earliest("start")


@transaction.atomic
def give_task(item, rater):
    task = Task.objects.create(study=item.study, item=item, rater=rater)
    tasks_changed.send(Task, study=item.study, item_ids=[item.pk])
    return task


def run_jobs():
    """Do the worker's part, here and now."""
    while queued := DBTaskResult.objects.ready().first():
        queued.task.call(*queued.args_kwargs["args"], **queued.args_kwargs["kwargs"])
        queued.set_successful(None)
