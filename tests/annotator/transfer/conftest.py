import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from assertion.formats.jsonl import dump


@pytest.fixture(autouse=True)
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
