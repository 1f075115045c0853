import gzip
import json
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import logit, softmax
from sklearn.linear_model import LogisticRegression

from assertion import Cue, InputError, Labeler, Mention
from assertion.__main__ import main
from assertion.formats import write
from assertion.learning import Model, certainty, train
from assertion.learning.evidence import Evidence, word_clues
from assertion.learning.model import HEAD_START, decide
from assertion.learning.regression import fit
from assertion.rules import RuleSet


@pytest.fixture(scope="module")
def model(gold):
    return train(gold())


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def labels(model, notes):
    return [m for note in notes for m in Labeler(model=model).label(note.text, [m.span for m in note.mentions])]


def relabelled(notes, change):
    return [replace(note, mentions=[change(mention) for mention in note.mentions]) for note in notes]


def test_learns_a_sites_habits_and_leaves_the_rest_to_the_rules(model, gold):
    unseen = gold(10, "unseen")
    expected = [mention for note in unseen for mention in note.mentions]
    assert all(a.labels().items() <= b.labels().items() for a, b in zip(expected, labels(model, unseen), strict=True))
    learned = {name: outcome["learned"] for name, outcome in model.report["attributes"].items()}
    assert learned == {"status": True, "temporality": True, "experiencer": False}


def test_noise_is_not_learned_and_lowers_the_confidence(gold):
    chance = random.Random(0)

    def noisy(mention):
        wrong = "other" if mention.experiencer == "patient" else "patient"
        return Mention(*mention.span, experiencer=mention.experiencer if chance.random() < 0.7 else wrong)

    model = train(relabelled(gold(100), noisy))
    assert not model.report["attributes"]["experiencer"]["learned"]
    found = labels(model, gold(20, "unseen"))
    assert np.mean([mention.confidence["experiencer"] for mention in found]) == pytest.approx(0.7, abs=0.07)
    assert {name for mention in found for name in mention.confidence} == {"experiencer"}
    assert certainty(found) == min(mention.confidence["experiencer"] for mention in found)


def test_an_overruled_cue_is_dropped(gold):
    model = train(relabelled(gold(), lambda mention: replace(mention, status="present")))
    (mention,) = Labeler(model=model).label("There is no fever.")
    assert (mention.status, mention.cues) == ("present", ())


@pytest.mark.parametrize("verdict", [0, 1, 2])
@pytest.mark.parametrize("scores", [(0, 0, 0), (9, -2, 1), (-4, 7, 6), (1, 2, 8), (1, 2, 0, 8, 7), (0, 0, 0, 0)])
def test_a_decision_is_the_likeliest_label_with_its_softmax_odds(scores, verdict):
    scores = scores + HEAD_START * np.eye(len(scores))[verdict]
    chances = softmax(scores)
    assert decide(scores, verdict, overrules=True) == (chances.argmax(), pytest.approx(logit(chances.max())))
    assert decide(scores, verdict, overrules=False) == (verdict, pytest.approx(logit(chances[verdict])))


def test_the_same_gold_in_any_order_gives_the_same_model(model, gold):
    assert train(reversed(gold())).fingerprint == model.fingerprint


def test_a_studys_own_labels_do_not_disturb_training(model, gold):
    assert train(relabelled(gold(), lambda m: replace(m, own={"side": "left"}))).fingerprint == model.fingerprint


def test_a_word_of_one_patient_never_enters_the_model(gold, document):
    def knows(patients):
        extra = [document(f"x{i}", "Has [zubrowski].", [("absent",)], {"patient": p}) for i, p in enumerate(patients)]
        return word_clues("inside", "zubrowski")[0] in train(gold() + extra).weights

    assert (knows("aa"), knows("ab")) == (False, True)


def test_a_name_or_record_number_never_enters_the_model_however_many_notes_have_it(gold, document):
    extra = [document(f"x{i}", "Zubrowski 4471203 shuns [rash].", [("absent",)]) for i in range(4)]
    weights = train(gold() + extra).weights
    assert [word for word in ("zubrowski", "4471203", "shuns") if word_clues("left", word)[0] in weights] == ["shuns"]


def test_the_file_holds_no_word_of_the_notes_and_loads_the_same(model, saved, gold):
    assert b"erstwh" not in gzip.decompress(saved.read_bytes())
    for copy in (Model.load(saved), pickle.loads(pickle.dumps(model))):
        assert (copy.fingerprint, copy.report, copy.digests) == (model.fingerprint, model.report, model.digests)
        assert labels(copy, gold(3)) == labels(model, gold(3))


def test_a_model_of_the_first_release_labels_as_it_did():
    """Release 0.1 trained this model on the `gold` fixture, and gave these results. Never make the file anew."""
    labeler = Labeler(model=Path(__file__).parent / "model-v1.gz")
    text = (
        "Looks well, zilch rash. An erstwhile gout is on the list. Her mother has angina. There is no fever. "
        "Possible edema, return if cough."
    )
    assert labeler.fingerprint == "b8bbac541082f797"
    assert [(text[m.start : m.end], *m.labels().values(), *m.confidence.values()) for m in labeler.label(text)] == [
        ("Looks well", "present", "recent", "patient", 0.9534, 0.9663, 0.9976),
        ("rash", "absent", "recent", "patient", 0.988, 0.9979, 0.9991),
        ("gout", "present", "historical", "patient", 0.999, 0.9937, 0.9993),
        ("angina", "present", "recent", "other", 0.9992, 0.9593, 0.9971),
        ("fever", "absent", "recent", "patient", 0.9997, 0.9992, 0.9994),
        ("edema", "ambiguous", "recent", "patient", 0.8801, 0.976, 0.9962),
        ("cough", "present", "hypothetical", "patient", 0.8669, 0.8801, 0.9962),
    ]


def test_clues_hash_as_stored_models_expect():
    """If this fails, stored models would quietly change their labels: give the model format a new version."""
    text = "Her aunt probably had mild gout, but it has resolved."
    mention = Mention(27, 31, "present", "recent", "other", cues=(Cue("experiencer", "other", "kin", 4, 8, 8, 31),))
    ((_, evidence),) = Evidence(RuleSet.builtin("negex"), list).read(text, [mention])
    found = [bucket for buckets in evidence for bucket in buckets]
    assert (len(found), sum(found)) == (55, 55393462)


def edited(line, **changes):
    def change(data):
        parts = gzip.decompress(data).split(b"\n", 2)
        parts[line] = json.dumps(json.loads(parts[line]) | changes).encode()
        return gzip.compress(b"\n".join(parts), 1)

    return change


def appended(extra):
    return lambda data: gzip.compress(gzip.decompress(data) + extra, 1)


HEAD = {"attribute": "status", "overrules": True, "slope": 1.0, "intercept": 0.0}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: pickle.dumps({"format": "pertinent-model"}), "damaged"),
        (lambda data: data[:-9], "damaged"),
        (lambda data: data[:-6] + bytes([data[-6] ^ 1]) + data[-5:], "damaged"),
        (lambda data: gzip.compress(b"[" * 999), "damaged"),
        (appended(b"x"), "damaged"),
        (edited(1, heads=[HEAD | {"slope": float("nan")}]), "damaged"),
        (edited(0, version=3), "later release"),
        (edited(1, rules="[nonsense]"), "rule set is faulty"),
        (edited(1, heads=[HEAD | {"attribute": "start"}]), "damaged"),
        (edited(1, heads=[HEAD | {"slope": "steep"}]), "damaged"),
        (edited(1, heads=[HEAD | {"slope": 10**400}]), "damaged"),
        (edited(1, digests=[2**70]), "damaged"),
        (edited(1, report=[]), "damaged"),
        (edited(1, report={"attributes": {"status": 3}}), "damaged"),
    ],
)
def test_a_bad_file_gets_a_message(saved, spoil, message):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(InputError, match=message):
        Model.load(saved)


def test_too_little_gold_says_what_is_lacking(gold):
    with pytest.raises(InputError, match=r"5 patients or documents labelled for \w+ \(there are 4\)"):
        train(gold(8))


def test_several_raters_are_no_gold(gold):
    with pytest.raises(InputError, match="several raters"):
        train([replace(note, rater=rater) for note in gold() for rater in "ab"])


def test_progress_reaches_its_total_and_can_cancel(gold):
    calls = []
    train(gold(), progress=lambda done, total: calls.append((done, total)))
    assert calls == [(done, len(calls) - 1) for done in range(len(calls))]
    with pytest.raises(ZeroDivisionError):
        train(gold(), progress=lambda done, total: 1 / (done - 12))


def test_regression_from_even_scores_matches_scikit_learn():
    chance = np.random.default_rng(0)
    features, classes = chance.integers(0, 2, (80, 6)).astype(float), chance.integers(0, 3, 80)
    expected = LogisticRegression(C=1 / 2, fit_intercept=False).fit(features, classes).coef_.T
    assert fit(csr_array(features), classes, np.zeros((80, 3)), penalty=2) == pytest.approx(expected, abs=0.02)


def test_the_command_trains_a_model_that_labels_without_numpy(gold, tmp_path, capsys):
    write(gold(), tmp_path / "gold.jsonl", "jsonl")
    arguments = ["train", str(tmp_path / "gold.jsonl"), "--output", str(tmp_path / "model")]
    assert main([*arguments, "--group-by", "ward"]) == 1
    assert main(arguments) == 0
    assert "status: Learned" in capsys.readouterr().err
    script = (
        "import sys, assertion; labeler = assertion.Labeler(model=sys.argv[1]);"
        "print(labeler.label('Looks well, zilch fever.')[-1].status, 'numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"]).split() == [b"absent", b"False"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(["no ", "fever", ". ", "\n", " ", "PMH:", "😀", "İ"]), min_size=1).map("".join),
    st.data(),
)
def test_labels_any_spans_in_the_order_given(model, text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4))
    spans = [(start, data.draw(st.integers(start + 1, len(text)))) for start in starts]
    found = Labeler(model=model).label(text, spans)
    assert [mention.span for mention in found] == spans
    assert all(0 <= mention.confidence[name] <= 1 for mention in found for name in mention.labels())
