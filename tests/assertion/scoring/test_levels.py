import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from statsmodels.stats.proportion import proportion_confint

from assertion import STANDARD, Document, Mention, Question, Quote, Schema
from assertion.scoring import Level, NoteLabels, PairedNote, PositiveRule, Sampling, score_notes
from assertion.scoring.concept_table import concept_table

SCHEMA = Schema(STANDARD.attributes, (Question("clot", "A clot?", ("no", "yes", "unclear")),))
CODES = ["gout", "clot", "rash"]


def mention(code="gout", status="present", place=0, **labels):
    return Mention(10 * place, 10 * place + 4, status, code=code, **labels)


def random_notes(seed):
    chance = random.Random(seed)

    def labels():
        places = chance.sample(range(4), chance.randrange(4))
        chosen = [
            {name: chance.choice([*values, values[0], None]) for name, values in STANDARD.values.items()}
            for _ in places
        ]
        mentions = [
            mention(chance.choice(CODES), place=place, **each) for place, each in zip(places, chosen, strict=True)
        ]
        return (
            NoteLabels(mentions, {"clot": chance.choice(["no", "yes", "unclear"])})
            if chance.random() < 0.85
            else NoteLabels()
        )

    return [PairedNote(n, f"p{chance.randrange(30)}", labels(), labels()) for n in range(80)]


def frame(notes, side):
    """Positive mentions, found with pandas alone."""
    rows = [
        (n.id, n.group, m.start, m.code, m.status, m.temporality, m.experiencer)
        for n in notes
        for m in getattr(n, side).mentions or ()
    ]
    table = pd.DataFrame(rows, columns=["note", "patient", "start", "code", "status", "time", "who"])
    return table[~table.status.isin(["absent", "ambiguous"]) & (table.time != "hypothetical") & (table.who != "other")]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("level", ["note", "patient"])
def test_counts_and_intervals_match_pandas_scikit_learn_and_statsmodels(seed, level):
    notes = random_notes(seed)
    scores = score_notes(SCHEMA, notes, level)
    rated = [note for note in notes if note.gold.mentions is not None]
    key = (lambda note: note.id) if level == "note" else (lambda note: note.group)
    units = pd.Series(sorted({key(note) for note in rated}))
    sides = [frame(rated, side) for side in ("gold", "system")]
    outcomes = [(scores.concept(code), [set(side[side.code == code][level]) for side in sides]) for code in CODES]
    said_yes = [{key(n) for n in rated if getattr(n, side).answers.get("clot") == "yes"} for side in ("gold", "system")]
    for outcome, (real, called) in [*outcomes, (scores.answer("clot", "yes"), said_yes)]:
        tn, fp, fn, tp = confusion_matrix(units.isin(real), units.isin(called), labels=[False, True]).ravel()
        assert outcome.counts == (tp, fp, fn, tn)
        assert {key(unit[0].note) for unit in outcome.units("fp")} == called - real
        ppv = outcome.measure("ppv")
        assert ppv.value == pytest.approx(tp / (tp + fp))
        low, high = proportion_confint(tp, tp + fp, method="wilson")
        if level == "patient":
            assert (ppv.low, ppv.high) == pytest.approx((low, high))
        else:
            assert ppv.high - ppv.low >= high - low - 1e-8
    patients = [{note.group for note in notes if (note.gold.mentions is None) == lacking} for lacking in (True, False)]
    assert scores.partial_patients == len(patients[0] & patients[1]) > 0


@pytest.mark.parametrize("seed", range(4))
def test_a_concepts_mentions_match_a_join_on_their_places(seed):
    notes = [note for note in random_notes(seed) if note.gold.mentions is not None]
    scores = score_notes(SCHEMA, notes)
    for code in CODES:
        real, called = (
            {(r.note, r.start) for r in frame(notes, side).itertuples() if r.code == code}
            for side in ("gold", "system")
        )
        outcome = scores.concept(code)
        assert outcome.counts[:3] == (len(real & called), len(called - real), len(real - called))
        assert {(each.note.id, each.gold[0].start) for [each] in outcome.units("fn")} == real - called
        assert {(each.note.id, each.system[0].start) for [each] in outcome.units("fp")} == called - real
        denied = sum(m.code == code and m.status == "absent" for note in notes for m in note.gold.mentions)
        assert scores.label("status", "absent", code).measure("sensitivity").n == denied


def test_a_quote_that_is_not_in_the_note_is_a_false_positive_even_where_mentions_are_fixed():
    quote = Quote("podagra", {"status": "present"}, "gout")
    gold = NoteLabels([mention(status="absent")])
    notes = [PairedNote("a", "p", gold, NoteLabels([], unplaced=[quote]), searched=False)]
    notes.append(PairedNote("b", "q", NoteLabels(), NoteLabels([], unplaced=[quote])))
    for level in Level:
        scores = score_notes(SCHEMA, notes, level)
        [[evidence]] = scores.concept("gout").units("fp")
        assert (evidence.note.id, evidence.system, scores.unplaced) == ("a", [quote], [(notes[0], quote)])
        assert scores.label("status", "present").counts == (0, 1, 0, 1)
    assert score_notes(SCHEMA, notes, Level.NOTE, end_to_end=False).concept("gout").counts == (0, 0, 0, 1)


def test_what_raters_could_not_mark_is_not_judged_but_what_they_rejected_is():
    said, none, elsewhere = NoteLabels([mention()]), NoteLabels([]), NoteLabels([mention(place=1)])
    notes = [
        PairedNote("unseen", 1, none, said, searched=False),
        PairedNote("rejected", 2, none, said, searched=False, rejected=[(0, 4)]),
        PairedNote("right", 3, elsewhere, said, searched=False),
    ]
    by_note = score_notes(SCHEMA, notes, Level.NOTE).concept("gout")
    assert (by_note.counts, by_note.not_judged) == ((1, 1, 0, 0), 1)
    assert score_notes(SCHEMA, notes).concept("gout").counts == (0, 1, 1, 0)
    lenient = PositiveRule.from_json({"status": ["present"]})
    assert score_notes(SCHEMA, notes, Level.NOTE, rule=lenient).concept("gout").counts == (0, 0, 0, 3)


def test_a_run_of_answers_alone_predicts_no_concept_and_shares_its_key_with_one():
    notes = [PairedNote("a", "p", NoteLabels([mention("clot")], {"clot": "yes"}), NoteLabels(None, {"clot": "yes"}))]
    report = score_notes(SCHEMA, notes, Level.NOTE).to_json()
    assert (report["clot"]["tp"], report["clot"]["yes"]["tp"], report["clot"]["no"]["tn"]) == (None, 1, 1)
    assert score_notes(SCHEMA, notes).to_json()["status"]["present"]["fn"] is None
    assert score_notes(SCHEMA, [], Level.PATIENT).concept("gout").measure("ppv").value is None


def test_a_sample_of_patients_is_weighted_back_at_every_level():
    yes, no = NoteLabels([mention()]), NoteLabels([])
    kinds = [(0, yes, yes)] * 8 + [(0, no, yes)] * 2 + [(1, yes, no)] + [(1, no, no)] * 19 + [(None, yes, no)] * 5
    notes = [
        PairedNote((n, copy), n, gold, said, stratum=s) for n, (s, gold, said) in enumerate(kinds) for copy in "ab"
    ]
    # Half rated, so this patient is not yet part of the sample.
    notes += [PairedNote("c", "late", yes, no, stratum=1), PairedNote("d", "late", NoteLabels(), no, stratum=1)]
    weights = np.array([50 / 10 * 8, 1000 / 20])
    for level in Level:
        gout = score_notes(SCHEMA, notes, level, sampling=Sampling(Level.PATIENT, [50, 1000])).concept("gout")
        assert gout.measure("sensitivity").value == pytest.approx(weights[0] / weights.sum())
        assert gout.measure("ppv").value == pytest.approx(0.8)
    assert gout.measure("prevalence").value == pytest.approx(weights.sum() / 1050)
    assert gout.unweighted("sensitivity").value == pytest.approx(8 / 15)
    by_notes = score_notes(SCHEMA, notes, Level.PATIENT, sampling=Sampling(Level.NOTE, [100, 2000]))
    assert "not of whole patients" in by_notes.concept("gout").measure("ppv").reason


def test_the_table_gives_each_patient_each_concept_with_the_evidence_that_counts():
    documents = [
        Document("a", "No gout.", {"patient": 7}, [Mention(3, 7, "absent", code="M10")]),
        Document("b", "Well.", {}, []),
        Document("c", "Seen. Has gout.", {"patient": 7}, [Mention(10, 14, "present", code="M10")]),
    ]
    rows = [*concept_table(documents, Level.PATIENT, {"M10": "Gout", "R21": "Rash"})]
    assert rows[0] == ("7", "c", "M10", "Gout", 1, "positive", 2, 1, 2, 1, 10, 14, "gout", "present", "Has gout.")
    assert [row[:5] for row in rows[1:]] == [
        ("7", None, "R21", "Rash", 0),
        (None, "b", "M10", "Gout", 0),
        (None, "b", "R21", "Rash", 0),
    ]
    many = {str(number): "x" for number in range(200)}
    by_note = [(row.id, row.code, row.result) for row in concept_table(documents, Level.NOTE, many)]
    assert by_note == [("a", "M10", "mentioned"), ("b", None, "unmentioned"), ("c", "M10", "positive")]
