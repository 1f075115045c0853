import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from assertion import InputError, Labeler
from assertion.learning import check_experiment, run_experiment
from assertion.papers.grounding import classifiers
from assertion.papers.grounding.grid import Grid
from assertion.papers.grounding.tasks import GROUNDING, Dataset


@pytest.fixture(scope="module")
def run(gold):
    """One whole run, with tiny forests to keep it quick."""
    calls = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classifiers, "TREES", 2)
        return run_experiment(gold(), test_documents=gold(6, "test"), progress=lambda *call: calls.append(call)), calls


@pytest.fixture
def result(run):
    return run[0]


def test_the_whole_grid_is_plain_json(run):
    result, calls = run
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert calls == [(done, 152) for done in range(153)]
    for task in result["tasks"].values():
        assert [len(row) for row in task["grid"].values()] == [5] * 15
        assert set(task["grid"]["Con"]["svm"]) == {"cv", "30/70", "50/50", "70/30", "fold_f1", "versus"}


def test_the_rules_are_scored_on_the_patients_mentions(result, gold):
    pairs = [
        (truth.temporality == "historical", found.temporality == "historical")
        for note in gold()
        for truth, found in zip(
            note.mentions, Labeler("context").label(note.text, [m.span for m in note.mentions]), strict=True
        )
        if truth.experiencer == "patient"
    ]
    task = result["tasks"]["temporal_grounding"]
    assert task["n"] == len(pairs)
    assert task["rules"]["context"]["cv"]["historical"]["f1"]["value"] == pytest.approx(
        f1_score(*zip(*pairs, strict=True))
    )


def test_the_exhibits_show_what_can_be_learned_from_which_features(result):
    assert result["table4"]["columns"] == ["Features", "System", "F1, patient", "F1, other"]
    table4 = {(features, system): other["value"] for features, system, _, other in result["table4"]["rows"]}
    knn = result["systems"]["knn"]
    assert table4["TrigLingScore", knn] == 1
    assert table4["Con", knn] == table4["Con", "Majority class"] == 0
    table5 = {system: {"recall": recall, "f1": f1} for system, _, recall, f1 in result["table5"]["rows"]}
    assert [knn, "TrigLingConScore", table5[knn]["f1"]] in result["figure1"]["rows"]
    assert table5[knn]["recall"]["n"] == table5["ConText"]["recall"]["n"]
    versus = result["tasks"]["temporal_grounding"]["grid"]["TrigLingConScore"]["knn"]["versus"]
    assert versus["majority"]["difference"]["value"] > 0.3


def test_the_best_system_is_scored_on_the_test_part(result):
    task = result["tasks"]["condition_attribution"]
    assert task["test"]["n"] == 24
    assert task["test"]["systems"][task["best"]["classifier"]]["other"]["f1"]["value"] == 1


def noise(signal):
    chance = np.random.default_rng(0)
    features, labels = chance.random((200, 22)), chance.integers(0, 2, 200)
    features[:, 3] += signal * labels
    return Dataset(features, labels, [str(i // 2) for i in range(200)], np.arange(200) // 2, {})


def test_no_fold_sees_its_own_answers():
    outcome = Grid(GROUNDING, noise(0), seed=0).run("svm", "TrigLingConScore")
    assert max(part["historical"]["f1"]["value"] for part in outcome.scores.values()) < 0.7


def test_importance_finds_the_one_feature_that_matters(monkeypatch):
    monkeypatch.setattr(classifiers, "TREES", 5)
    first, second, *_ = Grid(GROUNDING, noise(2), seed=0).importance()
    assert first["feature"] == "hasPatientMention"
    assert first["f1_drop"] > 0.3 > 0.1 > second["f1_drop"]


def test_classifiers_match_scikit_learns_plain_ones():
    chance = np.random.default_rng(1)
    features, new, labels = chance.random((90, 3)), chance.random((600, 3)), chance.integers(0, 2, 90)
    features[:2] = [[0], [1]]  # so that scaling changes nothing
    expected = KNeighborsClassifier(5).fit(features, labels).predict(new)
    assert classifiers.nearest_neighbours(features, labels, 0)(new).tolist() == expected.tolist()
    flags, labels = features.round(), (features.sum(axis=1) > 1.5).astype(int)
    expected = SVC(kernel="poly", degree=2, gamma=1, coef0=1).fit(flags, labels).predict(new.round())
    assert classifiers.polynomial_svm(flags, labels, 0)(new.round()).tolist() == expected.tolist()


def test_equal_neighbours_all_vote():
    assert classifiers.nearest_neighbours(np.zeros((11, 1)), np.array([0] * 5 + [1] * 6), 0)(np.zeros((1, 1))) == [1]


def test_says_what_each_task_lacks(gold):
    own = [replace(note, mentions=[m for m in note.mentions if m.experiencer == "patient"]) for note in gold()]
    assert check_experiment(own) == {
        "temporal_grounding": None,
        "condition_attribution": "Condition attribution takes at least 10 mentions that are “other” (there are 0).",
    }
    with pytest.raises(InputError, match=r"10 patients or documents labelled for \w+ \(there are 8\)"):
        run_experiment(gold(16))


def test_refuses_a_patient_in_both_parts(gold):
    with pytest.raises(InputError, match="both"):
        run_experiment(gold()[1:], test_documents=gold()[:1])
