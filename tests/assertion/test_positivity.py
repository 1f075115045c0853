import pytest

from assertion import Mention
from assertion.scoring import POSITIVE_RULE, ConceptResult, PositiveRule


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (("present", "recent", "patient"), True),
        (("present", "historical", "patient"), True),
        (("present", None, None), True),
        (("absent", "recent", "patient"), False),
        (("ambiguous", "recent", "patient"), False),
        (("present", "hypothetical", "patient"), False),
        (("present", "recent", "other"), False),
    ],
)
def test_a_mention_counts_if_it_is_present_not_hypothetical_and_the_patients(labels, positive):
    assert POSITIVE_RULE.holds(Mention(0, 1, *labels)) == positive


def test_one_mention_of_the_concept_that_counts_makes_a_note_positive():
    mentions = [
        Mention(0, 1, "absent", code="A"),
        Mention(2, 3, "present", code="A"),
        Mention(4, 5, "absent", code="B"),
    ]
    assert [POSITIVE_RULE.result(mentions, code) for code in "CBA"] == list(ConceptResult)


def test_a_study_can_exclude_its_own_labels():
    rule = PositiveRule.from_json(POSITIVE_RULE.to_json() | {"severity": ["mild"]})
    assert PositiveRule.from_json(rule.to_json()) == rule
    assert [rule.holds(Mention.labelled(0, 1, {"severity": value})) for value in ("mild", "severe")] == [False, True]
