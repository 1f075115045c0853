from pathlib import Path

import pytest

from assertion import Labeler
from assertion.rules import ALGORITHMS
from tests.assertion.rules.inline import relabel


def cases():
    kind = ""
    for number, line in enumerate(Path(__file__).with_name("pertinent_cases.txt").read_text("utf-8").splitlines(), 1):
        if line.startswith("## "):
            kind = line[3:]
        elif line and not line.startswith("#"):
            yield pytest.param(line.replace("↵", "\n"), id=f"{kind}, line {number}")


@pytest.mark.parametrize("marked", list(cases()))
def test_labels_are_as_marked_with_either_line_ending(marked):
    for variant in (marked, marked.replace("\n", "\r\n")):
        assert relabel(Labeler(), variant) == variant


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_lone_surrogate_changes_no_label(algorithm):
    marked = "Is it \ud83d [gout]. No \udc00 [fever|absent] (\ud800 why?)."
    assert relabel(Labeler(algorithm), marked) == marked


def test_an_empty_box_denies_its_item():
    assert [mention.status for mention in Labeler().label("[ ] Fever [x] Cough [ ] Rash")] == [
        "absent",
        "present",
        "absent",
    ]
