import random
from contextlib import suppress

import pytest

from assertion import InputError, Labeler
from assertion.learning import propose_cues
from assertion.learning.edits import RuledGold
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


@pytest.mark.parametrize(
    ("patients", "expected"),
    [("abca", [("zilch", "status", "absent", "forward", 4, 1)]), ("abba", []), ("abcd", [])],
    ids=["three are helped", "two are too few", "three against one may be chance"],
)
def test_a_cue_counts_what_it_breaks_and_must_clearly_help_several_patients(document, patients, expected):
    texts = ["Zilch [fever] or [cough].", "Well zilch [rash].", "Again zilch [gout].", "Zilch doubt [pain]."]
    notes = [
        document(text, text, [("present" if "doubt" in text else "absent",)] * text.count("["), {"patient": patient})
        for text, patient in zip(texts, patients, strict=True)
    ]
    assert propose_cues(notes, RuleSet.builtin("context")) == expected


def test_one_sentence_is_no_pattern(document):
    note = document("n", "Zilch [fever], [rash] or [gout].", [("absent",)] * 3)
    assert propose_cues([note], RuleSet.builtin("context")) == []


@pytest.mark.parametrize("algorithm", ["negex", "context"])
def test_labelling_only_the_affected_notes_gives_what_labelling_all_would(gold, document, algorithm):
    odd = ["NO  sign-of [gout]?", "Non[tender].", "Plan:\n[rash] versus [acne]", "? [fever], but no change in [cough]"]
    notes = [*gold(4), *(document(text, text) for text in odd)]
    rules, chance = RuleSet.builtin(algorithm), random.Random(0)
    ruled, added = RuledGold(notes, rules), ["non", "?", "zilch", "no sign of", "erst*", "plan", "her"]
    for _ in range(25):
        lines = rules.source.splitlines()
        for entry in chance.sample(rules.entries, 6):
            lines[entry.line - 1] = chance.choice(["", "", lines[chance.choice(rules.entries).line - 1], *added])
        with suppress(InputError):
            ruled = ruled.under(RuleSet.parse("\n".join(lines)))
        assert ruled.verdicts == RuledGold(notes, ruled.rules).verdicts
    assert ruled.rules is not rules
