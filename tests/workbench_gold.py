"""Gold for the workbench's tests."""

from itertools import count, islice

from annotator.corpus.storing import split_of
from tests.helpers import load, note

FINDINGS = ["fever", "cough", "edema", "nausea", "asthma", "gout", "anemia", "rash"]
WAYS = [
    "No [{}|absent].",
    "She has [{}] today.",
    "Zilch [{}|absent] tonight.",  # a site's own way of denying, which no built-in rule knows
    "History of [{}|historical].",
    "Family history of [{}|historical other].",
]


def load_gold(access, *texts, part="development", prefix=None):
    """Each text becomes a patient's note in this part of the study."""
    prefix = prefix or part
    patients = (f"{prefix}{n}" for n in count() if split_of(access.study, f"patient:{prefix}{n}") == part)
    named = zip(islice(patients, len(texts)), texts, strict=True)
    ending = "\n" * (part == "test")  # an identical text would be kept in one part
    notes = [note(patient, text + ending, patient=patient) for patient, text in named]
    load(access, *notes, gold=True)
    return [access.study.items.get(document__name=each.id, document__split=part) for each in notes]


def site_notes(number):
    return [" ".join(way.format(FINDINGS[(n + i) % 8]) for i, way in enumerate(WAYS)) for n in range(number)]
