import pytest

from tests.helpers import member


@pytest.fixture
def cat(study):
    return member(study, "cat", "rater")
