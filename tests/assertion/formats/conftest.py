import io
import zipfile

import pytest

from assertion import InputError
from assertion.formats import ReadOptions, Summary, read


@pytest.fixture
def save(tmp_path):
    """Save text or bytes under a name. A dict of them becomes a folder, or a zip if the name ends in .zip."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict) and name.endswith(".zip"):
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for inner, data in content.items():
                    archive.writestr(inner, data)
            path.write_bytes(packed.getvalue())
        elif isinstance(content, dict):
            for inner, data in content.items():
                save(f"{name}/{inner}", data, encoding)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def found():
    """Read a path as (id, rater, words, labels...) for each mention."""

    def found(path, format=None, **options):
        return [
            (document.id, document.rater, document.text[mention.start : mention.end], *mention.labels().values())
            for document in read(path, format, ReadOptions(**options))
            for mention in document.mentions or ()
        ]

    return found


@pytest.fixture
def notes_on():
    """What the summary says after reading a path."""

    def notes_on(path, format=None, **options):
        summary = Summary()
        list(read(path, format, ReadOptions(**options), summary))
        return " ".join(summary.notes)

    return notes_on


@pytest.fixture
def refusal():
    """The message with which a path is refused."""

    def refusal(path, format=None, **options):
        with pytest.raises(InputError) as raised:
            list(read(path, format, ReadOptions(**options)))
        return str(raised.value)

    return refusal
