"""The 2001 paper's algorithms, with its examples retold. Its mistakes are expected here."""

import pytest

from assertion import Labeler
from assertion.rules import RuleSet, has_negation_phrase
from tests.assertion.rules.inline import relabel, unmark

NEGEX = {
    "a denial": "She denied having [back pain|absent] at rest",
    "a short list": "The limbs had no [pallor|absent], wasting, or [swelling|absent].",
    "five words between": "No one two three four five [rash|absent]",
    "six words between": "No one two three four five six [rash]",
    "a term is one token": "No [low back pain|absent] [sore throat|absent] two three four [high fever|absent] [rash]",
    "punctuation is no token": "No - one, two; three (four) / five: [rash|absent]",
    "a contraction is one token": "No patient's two three four five [rash|absent]",
    "the longest phrase sets the window": "No evidence of one two three four five [rash|absent]",
    "looking back": "[Gout|absent] one two three four five unlikely",
    "looking too far back": "[Gout] one two three four five six unlikely",
    "declined looks both ways": "[Pain|absent] declined [fever|absent]",
    "each sentence alone": "No [rash|absent]. [Fever] today.",
    "a pseudo-negation": "Gram-negative for [sepsis]",
    "a pseudo-negation hides only itself": "No further tests and no [rash|absent]",
    "hidden words still count": "No one two three four gram negative [rash]",
    "a pseudo-negation beats a longer phrase": "The patient was not able to be weaned for [apnea]",
    "a phrase inside a term": "[Migraine without aura] and [nausea]",
    "not, used plainly": "It is not a [fracture|absent]",
    "not, with a verb of finding": "They did not see a [fracture|absent]",
    "mistake: not, with another verb": "They did not splint the [fracture|absent]",
    "mistake: not the source": "That is not the origin of the [bleeding|absent]",
    "mistake: a new clause": "The scan had no [masses|absent] and ECG showed [atrial flutter|absent].",
    "mistake: positive": "No [pallor|absent] and positive [jaundice|absent]",
    "mistake: versus": "[Asthma] versus [croup|absent] for his [wheeze|absent]",
    "mistake: doubt": "I doubt [gout|absent]",
    "mistake: the past": "No history of earlier [stroke|absent]",
    "mistake: no further": "He had no further [fits]",
    "mistake: without any further": "Home without any further [fits]",
    "mistake: a passive": "[Lupus] was ruled out",
    "mistake: not ruled out is not in the appendix": "We have not ruled out [lupus|absent]",
    "mistake: an unlisted phrase": "The film was unremarkable for [fracture]",
    "mistake: many modifiers": "No hint or trace of return of her old [ulcer]",
    "mistake: a test": "He was [measles] negative",
    "mistake: a vaccine": "He was given a [measles] vaccine",
    "mistake: a repeated term": "He was [Anemic|absent] in spring, and by the autumn was no longer [anemic|absent].",
    "a term repeated in another sentence": "He was [anemic]. He is no longer [anemic|absent].",
}

BASELINE = [
    *(
        f"[Cough] {phrase} [fever|absent]"
        for phrase in ("no", "not", "isn't", "denied", "denies", "without", "ruled out")
    ),
    "No one two three four five six seven but [rash|absent]. [Fever].",
    "No further [fits|absent]",
    "Negative for [fever]",
    "[Gout] is unlikely",
    "[Anemic] then, no longer [anemic|absent]",
    "An important [rash]",
]


@pytest.mark.parametrize("marked", NEGEX.values(), ids=NEGEX)
def test_negex_labels_as_published(marked):
    assert relabel(Labeler("negex"), marked) == marked


@pytest.mark.parametrize("marked", BASELINE)
def test_baseline_negates_to_the_end_of_the_sentence(marked):
    assert relabel(Labeler("baseline"), marked) == marked


@pytest.mark.parametrize(("algorithm", "phrases"), [("baseline", 7), ("negex", 35)])
def test_has_as_many_phrases_as_the_appendix(algorithm, phrases):
    assert len(RuleSet.builtin(algorithm).entries) == phrases


@pytest.mark.parametrize("algorithm", ["baseline", "negex"])
def test_labels_status_alone(algorithm):
    labeler = Labeler(algorithm)
    assert labeler.attributes == ("status",)
    assert labeler.label("History of gout", [(11, 15)])[0].labels() == {"status": "present"}


def test_cue_and_window_point_into_the_text_as_written():
    text, spans = unmark("Well.  No, evidence of (a) [rash] b c d e f g")
    (cue,) = Labeler("negex").label(text, spans)[0].cues
    assert text[cue.start : cue.end] == "No, evidence of"
    assert text[cue.scope_start : cue.scope_end] == "a) rash b c d e"


def test_overlapping_terms_count_as_one_token():
    mentions = Labeler("negex").label("No chest wall pain a b c d rash", [(3, 18), (9, 18), (3, 8), (27, 31)])
    assert [mention.status for mention in mentions] == ["absent"] * 4


def test_taking_versus_out_changes_the_label():
    rules = RuleSet.parse(RuleSet.builtin("negex").source.replace("\nversus\n", "\n"))
    assert relabel(Labeler(rules=rules), "Asthma versus [croup]") == "Asthma versus [croup]"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("She DENIES it.", True), ("Gram-negative rods", True), ("Exam unremarkable", True), ("A notable nodule", False)],
)
def test_group_one_has_a_listed_or_suspected_phrase(sentence, expected):
    assert has_negation_phrase(sentence) is expected
