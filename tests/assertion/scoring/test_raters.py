import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from assertion import Attribute, Mention, Schema
from assertion.scoring import MentionRows, agree, agreement_json

GRADE = Attribute("grade", ("none", "mild", "moderate", "severe"))
SCHEMA = Schema((GRADE, Attribute("side", ("left", "none"))))


def test_raters_are_compared_on_the_same_span_of_the_same_item():
    labels = np.random.default_rng(0).choice(GRADE.values, (2, 20, 3))
    tasks = [
        [Mention.labelled(0, end, {"grade": str(grade)}) for end, grade in zip((4, 9, 12 + rater), item, strict=True)]
        for rater in (0, 1)
        for item in labels[rater]
    ]
    items = np.tile(np.arange(20) + 10**12, 2)
    result = agree(SCHEMA, MentionRows.of(SCHEMA, tasks), items, np.repeat([7, 3], 20), items % 5)
    report = agreement_json(result.attributes)
    assert (list(report), report["grade"]["n"]) == (["grade"], 40)
    expected = cohen_kappa_score(*labels[:, :, :2].reshape(2, -1))
    assert report["grade"]["cohen_kappa"]["value"] == pytest.approx(expected)
    spans = result.finding(searched=items % 2 == 0).f1()
    assert (spans.value, spans.n) == (pytest.approx(2 / 3), 40)
