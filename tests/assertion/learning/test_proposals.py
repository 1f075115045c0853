import pytest

from assertion import Labeler
from assertion.learning import propose_cues
from assertion.rules import RuleSet


def errors(notes, rules):
    return sum(
        getattr(found, name) not in (None, value)
        for note in notes
        for truth, found in zip(
            note.mentions, Labeler(rules=rules).label(note.text, [m.span for m in note.mentions]), strict=True
        )
        for name, value in truth.labels().items()
    )


@pytest.mark.parametrize("algorithm", ["negex", "context"])
def test_each_gain_is_what_adding_the_cue_really_gives(gold, document, algorithm):
    notes = [*gold(), document("odd", "Zilch to add to the: [fever].", [("present",)])]
    rules = RuleSet.builtin(algorithm)
    proposals = propose_cues(notes, rules)
    assert [p.gain for p in proposals] == sorted((p.gain for p in proposals), reverse=True)
    assert any(p.value == "absent" and p.direction == "forward" for p in proposals)
    for proposal in proposals:
        assert proposal.gain == errors(notes, rules) - errors(notes, rules.with_cue(*proposal[:4])) > 0


def test_a_cue_counts_what_it_breaks(document):
    texts = ["Zilch [fever].", "Well zilch [rash].", "Again zilch [gout].", "Zilch doubt [pain]."]
    notes = [document(text, text, [("present" if "doubt" in text else "absent",)]) for text in texts]
    assert propose_cues(notes, RuleSet.builtin("context")) == [("zilch", "status", "absent", "forward", 3, 1)]


def test_one_sentence_is_no_pattern(document):
    note = document("n", "Zilch [fever], [rash] or [gout].", [("absent",)] * 3)
    assert propose_cues([note], RuleSet.builtin("context")) == []
