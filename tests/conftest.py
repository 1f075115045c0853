"""The cast of every test: a lead, raters Ann and Ben, an adjudicator, a viewer and an outsider."""

import gc

import pytest

from annotator.accounts.models import User
from annotator.studies.creating import create_study
from tests.helpers import PASSWORD, member


def pytest_collection_finish():
    """The suite takes a tenth less time if the garbage collector leaves the imported libraries alone."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def lead(db):
    return User.objects.create_user("lead", password=PASSWORD)


@pytest.fixture
def access(lead):
    """The lead's access to the study, whose slug is "trial"."""
    return create_study(lead, "Trial")


@pytest.fixture
def study(access):
    return access.study


@pytest.fixture
def ann(study):
    return member(study, "ann", "rater")


@pytest.fixture
def ben(study):
    return member(study, "ben", "rater")


@pytest.fixture
def adjudicator(study):
    return member(study, "adjudicator", "adjudicator")


@pytest.fixture
def viewer(study):
    return member(study, "viewer", "viewer")


@pytest.fixture
def outsider(db):
    """The lead of another study."""
    user = User.objects.create_user("outsider", password=PASSWORD)
    create_study(user, "Elsewhere")
    return user


@pytest.fixture
def cat(study):
    return member(study, "cat", "rater")
