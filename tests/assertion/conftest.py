import random
import re

import pytest

from assertion import Document, Mention

FINDINGS = ["fever", "cough", "rash", "nausea", "edema", "vertigo", "gout", "angina"]
# A site whose habits no lexicon knows: "zilch" denies, and "erstwhile" marks the past.
SENTENCES = [
    ("He reports [{}] today.", "present", "recent", "patient"),
    ("There is no [{}].", "absent", "recent", "patient"),
    ("Looks well, zilch [{}].", "absent", "recent", "patient"),
    ("She has a history of [{}].", "present", "historical", "patient"),
    ("An erstwhile [{}] is on the list.", "present", "historical", "patient"),
    ("Her mother has [{}].", "present", None, "other"),
]


def _document(name, marked, labels=(), meta=None):
    spans = [(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in enumerate(re.finditer(r"\[.*?\]", marked))]
    mentions = [Mention(*span, *own) for span, own in zip(spans, labels or [()] * len(spans), strict=True)]
    return Document(name, re.sub(r"[\[\]]", "", marked), meta or {}, mentions)


@pytest.fixture(scope="session")
def document():
    """Makes a document whose mentions stand in square brackets."""
    return _document


@pytest.fixture(scope="session")
def gold():
    """Makes notes of the site above, two for each patient."""

    def make(count=30, prefix="n"):
        chance = random.Random(prefix)
        notes = []
        for number in range(count):
            chosen = chance.sample(SENTENCES, 4)
            marked = " ".join(sentence.format(chance.choice(FINDINGS)) for sentence, *_ in chosen)
            labels = [own for _, *own in chosen]
            notes.append(_document(f"{prefix}{number}", marked, labels, {"patient": f"{prefix}{number // 2}"}))
        return notes

    return make
