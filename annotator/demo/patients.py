"""Invented patients, a term list and an invented system's output, for validating a system patient by patient.

The notes are put together at random from the sentences here, which are model-written and model-labelled.
"""

import csv
import io
import zipfile
from dataclasses import replace
from random import Random
from typing import NamedTuple

import orjson

from annotator.demo.notation import note
from assertion import Document, Mention, Quote

EMBOLISM, THROMBOSIS, FIBRILLATION = "I26", "I82", "I48"
CONCEPTS = {
    EMBOLISM: ("Pulmonary embolism", "pulmonary embolus", "pulmonary emboli", "PE"),
    THROMBOSIS: ("Deep vein thrombosis", "deep venous thrombosis", "DVT"),
    FIBRILLATION: ("Atrial fibrillation", "AF", "a-fib"),
}
SYSTEM, PATIENTS, SEED = "example-model", 300, 11


class Finding(NamedTuple):
    """A sentence, in the notation of `notation.note`, and the percentage of notes that have it."""

    code: str
    percent: float
    truth: str
    said: str = ""  # as the system reads it, where it goes wrong


FINDINGS = [
    Finding(EMBOLISM, 1.2, "CT angiography shows a segmental [pulmonary embolism] in the right lower lobe."),
    Finding(EMBOLISM, 0.8, "Admitted with bilateral [pulmonary emboli] and started on apixaban."),
    Finding(EMBOLISM, 0.8, "Had a [PE|historical] after a knee replacement three years ago."),
    Finding(
        EMBOLISM,
        0.5,
        "We had not expected the [pulmonary embolus] that the scan found.",
        "We had not expected the [pulmonary embolus|absent] that the scan found.",
    ),
    Finding(EMBOLISM, 3, "CT angiography shows no [pulmonary embolism|absent]."),
    Finding(EMBOLISM, 1.5, "A normal D-dimer ruled out [PE|absent]."),
    Finding(
        EMBOLISM,
        0.6,
        "A sister died of a [pulmonary embolism|historical other].",
        "A sister died of a [pulmonary embolism|historical].",
    ),
    Finding(EMBOLISM, 0.4, "[PE|ambiguous] is still on the differential.", "[PE] is still on the differential."),
    Finding(EMBOLISM, 2, "PE: lungs clear, heart sounds normal."),
    Finding(THROMBOSIS, 2.5, "Ultrasound confirms a [deep vein thrombosis] of the left leg."),
    Finding(THROMBOSIS, 4, "Ultrasound of both legs is negative for [DVT|absent]."),
    Finding(
        THROMBOSIS, 2, "Enoxaparin was given to prevent [DVT|hypothetical].", "Enoxaparin was given to prevent [DVT]."
    ),
    Finding(FIBRILLATION, 5, "The ECG shows [atrial fibrillation] at 110 a minute."),
    Finding(FIBRILLATION, 3, "Has had [AF|historical] for years, and takes bisoprolol."),
    Finding(FIBRILLATION, 3, "A week of monitoring found no [atrial fibrillation|absent]."),
]
INVENTED, INVENTED_PERCENT = Quote("saddle embolus on CT", {"status": "present"}, EMBOLISM), 0.5
COMPLAINTS = ["breathlessness", "chest pain", "a swollen calf", "palpitations", "dizziness", "a cough", "tiredness"]
KINDS = ["emergency", "clinic", "discharge"]
PLANS = [
    "Review in two weeks.",
    "Home today, with advice.",
    "Blood tests are to be repeated.",
    "A letter goes to the GP.",
]


class Corpus(NamedTuple):
    notes: list[Document]  # with their true labels
    run: list[Document]


def make_corpus() -> Corpus:
    random, corpus = Random(SEED), Corpus([], [])
    for patient in range(1, PATIENTS + 1):
        who = f"A {random.randint(30, 79)}-year-old {random.choice(['man', 'woman'])}"
        for visit in range(1, random.choice([1, 2, 2, 3]) + 1):
            days, pulse = random.randint(2, 14), random.randint(58, 112)
            opening = f"{who} with {days} days of {random.choice(COMPLAINTS)}. Pulse {pulse}.\n"
            name, meta = f"p{patient:03}-{visit}", {"patient": f"p{patient:03}", "kind": random.choice(KINDS)}
            true, said = Document(name, opening, meta, []), Document(name, opening, meta, [])
            for code in CONCEPTS:
                if finding := _draw([each for each in FINDINGS if each.code == code], random):
                    _append(true, finding.truth, code)
                    _append(said, finding.said or finding.truth, code)
            true.text = said.text = f"{true.text}\nPlan: {random.choice(PLANS)}"
            said.unplaced = [INVENTED] * (random.random() * 100 < INVENTED_PERCENT)
            corpus.notes.append(true)
            corpus.run.append(said)
    return corpus


def _draw(findings: list[Finding], random: Random) -> Finding | None:
    percents = [each.percent for each in findings]
    return random.choices([*findings, None], [*percents, 100 - sum(percents)])[0]


def _append(document: Document, marked: str, code: str) -> None:
    sentence, at = note("", marked), len(document.text)
    moved = (replace(m, start=m.start + at, end=m.end + at, code=code) for m in sentence.mentions or ())
    document.text, document.mentions = f"{document.text}{sentence.text}\n", [*(document.mentions or ()), *moved]


def term_list() -> str:
    rows = [(term, code, terms[0]) for code, terms in CONCEPTS.items() for term in terms]
    return _table([("term", "code", "concept"), *rows])


def sample_files() -> dict[str, str]:
    """Each file's text, by name. The system's file quotes the notes and gives no offsets, as a language model would."""
    notes, run = make_corpus()

    def quoted(document: Document, mention: Mention) -> Quote:
        return Quote(document.text[mention.start : mention.end], mention.labels(), mention.code)

    def line(document: Document) -> str:
        quotes = [*(quoted(document, each) for each in document.mentions or ()), *document.unplaced]
        mentions = [{"text": each.text, "code": each.code, **each.labels} for each in quotes]
        return orjson.dumps({"id": document.id, "mentions": mentions}).decode() + "\n"

    rows = [(each.id, each.meta["patient"], each.meta["kind"], each.text) for each in notes]
    return {
        "terms.csv": term_list(),
        "notes.csv": _table([("id", "patient", "kind", "text"), *rows]),
        f"{SYSTEM}.jsonl": "".join(map(line, run)),
    }


def sample_zip() -> io.BytesIO:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in sample_files().items():
            archive.writestr(name, text)
    content.seek(0)
    return content


def _table(rows: list[tuple[str, ...]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
