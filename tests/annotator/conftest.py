import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.test import APIClient

from annotator.accounts.tokens import create_token
from assertion.formats.jsonl import dump


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def signed_in():
    """`signed_in(user)` is a browser client with that person's session."""

    def sign_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def api():
    """`api(user)` is an API client with that person's token."""
    return lambda user: APIClient(headers={"Authorization": f"Token {create_token(user)}"})


@pytest.fixture
def transfers(settings, tmp_path):
    """Each test's own folder of uploads and exports. Calling it lists the files of users' that are there."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return lambda: sorted(path.name for path in settings.DATA_DIR.glob("transfers/*/files/*"))


@pytest.fixture
def upload():
    """`upload(name, text)`, or `upload(name, document, ...)` for the exchange format."""

    def make(name, *content):
        parts = (
            part.encode() if isinstance(part, str) else part if isinstance(part, bytes) else dump(part)
            for part in content
        )
        return SimpleUploadedFile(name, b"".join(parts))

    return make
