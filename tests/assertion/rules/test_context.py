import pytest

from assertion import Labeler
from tests.assertion.rules.inline import relabel

CASES = {
    "scope runs to the end of the sentence": "No a b c d e f g h [rash|absent]. [Fever].",
    "a termination term ends it": "No [rash|absent] but [fever]",
    "a trigger may look back": "[Gout|absent] was ruled out",
    "a pseudo-trigger triggers nothing": "No change in [rash], and a poor history of [falls]",
    "historical": "History of [gout|historical], presenting with [fever]",
    "hypothetical": "Return if [fever|hypothetical], because of [asthma]",
    "experiencer": "Her aunt has [gout|other] and she has [fever]",
    "attributes are independent": "No family history of [gout|absent historical other]",
    "a termination term is for its own attribute": "History of [gout|historical] due to [obesity|historical]",
    "uncertainty": "Possible [gout|ambiguous]",
    "headings are not read": "Allergies:\n[Hives]",
    "nor are lists under a colon": "Denies:\n- [fever]",
}


@pytest.mark.parametrize("marked", CASES.values(), ids=CASES)
def test_context(marked):
    assert relabel(Labeler("context"), marked) == marked
