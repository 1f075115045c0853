import pytest

from tests.annotator.access.planted import planted_study


@pytest.fixture(scope="module")
def planted(django_db_setup, django_db_blocker, tmp_path_factory):
    """Made once for a file's tests, each of which runs in a transaction inside this one."""
    with django_db_blocker.unblock(), planted_study(tmp_path_factory.mktemp("planted")) as study:
        yield study
