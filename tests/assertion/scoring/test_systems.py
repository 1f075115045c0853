import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import Attribute, InputError, Mention, Schema
from assertion.scoring import MentionRows, evaluation_json, score
from assertion.stats.comparison import paired_test
from assertion.stats.weighted import WeightedEvaluation

GRADE = Attribute("grade", ("none", "mild", "moderate", "severe"), default="mild")
SCHEMA = Schema((GRADE, Attribute("side", ("left", "none"))))
NONE, MILD = 0, 1


def rows(*items):
    """Each mention is (start, end, grade)."""
    return MentionRows.of(SCHEMA, [[Mention.labelled(s, e, {"grade": g}) for s, e, g in item] for item in items])


# A place holds a gold mention, a system's, or both; the system's span is the same or shifted by one.
label = st.sampled_from([*GRADE.values, None])
place = st.tuples(label, label, st.integers(0, 1))
item = st.tuples(st.lists(place, max_size=6), st.booleans(), st.sampled_from([0, 1, 3]))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(item, min_size=1, max_size=5), st.booleans())
def test_counts_rows_and_estimates_match_a_plain_count(items, end_to_end):
    gold = rows(*([(10 * i, 10 * i + 4, g) for i, (g, _, _) in enumerate(each) if g] for each, *_ in items))
    system = rows(*([(10 * i + d, 10 * i + 4, s) for i, (_, s, d) in enumerate(each) if s] for each, *_ in items))
    _, searched, weights = zip(*items, strict=True)
    options = {"end_to_end": end_to_end, "searched": searched, "predicts": ["grade"]}
    scores = score(SCHEMA, gold, system, range(len(items)), **options)
    # Each item of some weight is a stratum of its own.
    population = [weight for weight in weights if weight]
    units = [sum(map(bool, weights[:owner])) if weights[owner] else -1 for owner in scores.spans.owner]
    grade = WeightedEvaluation(scores.attributes["grade"], units, range(len(population)), population=population)
    pairs = [
        (truth, said if end_to_end or not shift else None, weight)
        for places, open_item, weight in items
        for truth, said, shift in places
        if weight and (truth or (said and open_item and end_to_end))
    ]
    for code, value in enumerate(GRADE.values):
        cells = {
            "tp": [w for truth, said, w in pairs if truth == value == said],
            "fp": [w for truth, said, w in pairs if truth != value == said],
            "fn": [w for truth, said, w in pairs if truth == value != said],
            "tn": [w for truth, said, w in pairs if truth and value not in (truth, said)],
        }
        assert grade.counts(code)._asdict() == {cell: len(found) for cell, found in cells.items()}
        assert [grade.rows(cell, code).sum() for cell in cells] == list(grade.counts(code))
        tp, fp, fn, tn = map(sum, cells.values())
        shares = {"ppv": (tp, fp), "sensitivity": (tp, fn), "specificity": (tn, fp), "npv": (tn, fn)}
        for name, (hit, miss) in (shares | {"f1": (2 * tp, fp + fn)}).items():
            assert grade.measure(name, code).value == (pytest.approx(hit / (hit + miss)) if hit + miss else None)


def test_the_rows_behind_a_count_lead_to_their_spans_and_groups():
    gold = rows([(0, 10, "mild")], [(0, 4, "none")])
    system = rows([(0, 2, "none"), (3, 10, "mild")], [(0, 4, "mild"), (8, 9, "mild")])
    scores = score(SCHEMA, gold, system, [0, 1], end_to_end=True, searched=[True, False])
    grade = scores.attributes["grade"]
    assert (scores.partner.tolist(), scores.invented.tolist(), scores.not_judged.tolist()) == ([1, 2], [0], [3])
    assert scores.spans.table()[:, grade.rows("fp", NONE)].T.tolist() == [[0, 0, 2]]
    by_term = grade.by(scores.per_row([7, 8], [9, 7, 8, 9]))
    assert {term: part.counts(NONE) for term, part in by_term.items()} == {
        7: (0, 0, 0, 1),
        8: (0, 0, 1, 0),
        9: (0, 1, 0, 0),
    }
    assert (grade.n, grade.accuracy().value, grade.baseline().accuracy().value) == (2, pytest.approx(1 / 3), 0.5)
    assert scores.finding(overlapping=True)[:3] == (1, 1, 0)


def test_a_span_given_twice_is_right_only_once():
    scores = score(SCHEMA, rows([(0, 4, "mild")]), rows([(0, 4, "mild")] * 2), [0], end_to_end=True)
    assert scores.attributes["grade"].counts(MILD) == (1, 1, 0, 0)


def test_inventions_do_not_count_for_an_attribute_that_the_item_was_not_labelled_for():
    gold, system = rows([(0, 4, None)], [(0, 4, "mild")], []), rows(*[[(0, 4, "mild"), (6, 8, "mild")]] * 3)
    scores = score(SCHEMA, gold, system, [0, 1, 2], end_to_end=True)
    assert scores.attributes["grade"].counts(MILD) == (1, 3, 0, 0)
    assert list(evaluation_json(SCHEMA, scores.attributes)) == ["grade"]


def test_a_system_that_found_nothing_missed_everything():
    assert score(SCHEMA, rows([(0, 4, "mild")]), rows([]), [0]).attributes["grade"].measure("f1", MILD).value == 0


def test_a_paired_test_counts_inventions_as_errors():
    gold, inventive = rows(*[[(0, 4, "mild")]] * 6), rows(*[[(0, 4, "mild"), (6, 8, "mild")]] * 6)
    both = [score(SCHEMA, gold, each, range(6), end_to_end=True).attributes["grade"] for each in (gold, inventive)]
    assert paired_test(*both).p_value == 2 / 2**6


def test_json_mentions_give_the_same_rows():
    mentions = [Mention.labelled(2, 5, {"grade": "none", "side": "none"}), Mention(7, 9)]
    one = MentionRows.of(SCHEMA, [[], mentions])
    other = MentionRows.from_json(SCHEMA, [[], [mention.to_json() for mention in mentions]])
    for made in one, other:
        assert np.stack([*made.spans(), *made.labels.values()]).tolist() == [[1, 1], [2, 7], [5, 9], [0, -1], [1, -1]]


def test_a_label_outside_the_schema_is_named():
    with pytest.raises(InputError, match="“grave” is not a value of grade"):
        rows([(0, 4, "grave")])
