"""Building an `assertion.Labeler` from a study's stored algorithm and vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from django.conf import settings

from annotator.corpus.models import Algorithm, Run, Vocabulary
from assertion import DEFAULT_ALGORITHM, Labeler, concepts

_loading = Lock()  # or each of the server's threads would load its own copy of a large vocabulary at once


def labeler(algorithm: str | Algorithm = DEFAULT_ALGORITHM, vocabulary: Vocabulary | None = None) -> Labeler:
    """A built-in algorithm by name, or a stored one. Stored rows may come with `content` deferred."""
    stored = algorithm if isinstance(algorithm, Algorithm) else None
    with _loading:
        return _load(algorithm, vocabulary, (stored and stored.fingerprint, vocabulary and vocabulary.fingerprint))


def labeler_of(run: Run) -> Labeler:
    """The run's labeler. For an imported run it is the default one, which is needed for the study's vocabulary."""
    return labeler(DEFAULT_ALGORITHM if run.imported else run.algorithm or run.name, run.vocabulary)


@lru_cache(maxsize=16)
def _load(algorithm: str | Algorithm, vocabulary: Vocabulary | None, fingerprints: object) -> Labeler:
    """`fingerprints` is here only as part of the cache's key: after a restore, a row's id may hold other content."""
    terms = load_vocabulary(vocabulary) if vocabulary else None
    if isinstance(algorithm, str):
        return Labeler(algorithm, vocabulary=terms)
    with _as_file(algorithm.content, algorithm.kind) as path:
        if algorithm.kind == Algorithm.Kind.MODEL:
            return Labeler(model=path, vocabulary=terms)
        return Labeler(rules=path, vocabulary=terms)


def load_vocabulary(vocabulary: Vocabulary) -> concepts.Vocabulary:
    with _as_file(vocabulary.content, "vocabulary.csv") as path:
        return concepts.Vocabulary.load(path)


@contextmanager
def _as_file(content: bytes | memoryview, name: str) -> Iterator[Path]:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        yield path
