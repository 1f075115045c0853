import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import InputError
from assertion.concepts import Term, Vocabulary

TEXTS = "pain|chest pain|chest pain on exertion|cough|headache|cough headache|Sjögren's syndrome|fibrillation|HIV|HIV+"
VOCABULARY = Vocabulary(
    [*(Term(text, text) for text in TEXTS.split("|")), Term("C. diff"), Term("light-headed"), Term("AS", "I35", True)]
)


def marked(text, vocabulary=VOCABULARY):
    for mention in reversed(vocabulary.find(text)):
        text = f"{text[: mention.start]}[{text[mention.start : mention.end]}]{text[mention.end :]}"
    return text


@pytest.mark.parametrize(
    "expected",
    [
        "",
        "[Chest pain on exertion], [chest pain] on standing",
        "painting, spain, pain2, épain, painβ",
        "[pain] [pain]/[pain]-free",
        "has [chest   pain] and [chest\r\npain] and [chest\u00a0pain] and [chest-pain]",
        "in the chest. [Pain] in the chest, [pain] in the chest - [pain]",
        "chest\n\n[pain], chest\r\n \r\n[pain], chest\n- [pain]",
        "- [Cough]\n[Headache]",
        "a bad [cough\nheadache], [cough]/[headache]",
        "HE HAS HAD [CHEST\nPAIN]",
        "[SJOGREN’S SYNDROME] or [Sjo\u0308gren's syndrome], then [pain]",
        "İİ ß 😀 \ud800 [ﬁbrillation] [fibril\u00adlation] [pain]",
        "[AS] as As",
        "[HIV+] and [HIV]",
        "[C. diff], [c diff], [C.diff], c, diff",
        "[light headed], [light-\nheaded], [light‐headed]",
    ],
)
def test_finds_the_longest_whole_term_that_case_and_punctuation_allow(expected):
    assert marked(re.sub(r"[\[\]]", "", expected)) == expected


def test_a_mention_has_its_code_and_no_labels():
    (mention,) = VOCABULARY.find("No CHEST PAIN")
    assert (mention.code, mention.labels()) == ("chest pain", {})


WORDS = st.sampled_from(["a", "b", "ab", "c1"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=6),
    st.lists(st.tuples(WORDS, st.sampled_from([" ", "   ", ", ", ". ", "\t", " 😀 "])), max_size=20),
)
def test_agrees_with_a_regular_expression(terms, pieces):
    text = "".join(word + gap for word, gap in pieces)
    pattern = "|".join(r"\s+".join(term) for term in sorted(terms, key=len, reverse=True))
    found = Vocabulary(Term(" ".join(term)) for term in terms).find(text)
    assert [mention.span for mention in found] == [match.span() for match in re.finditer(rf"\b(?:{pattern})\b", text)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text())
def test_offsets_hold_in_any_unicode(before, after):
    spans = [mention.span for mention in VOCABULARY.find(f"{before}. chest pain. {after}")]
    assert (len(before) + 2, len(before) + 12) in spans


def test_finds_the_same_whatever_it_has_read_before():
    vocabulary = Vocabulary(VOCABULARY)
    for expected in ["chest", "[chest  pain] on", "chest, [pain]", "[chest pain   on  exertion]", "[chest pain]"] * 2:
        assert marked(re.sub(r"[\[\]]", "", expected), vocabulary) == expected


def test_threads_can_share_a_new_vocabulary():
    terms = [f"grade {first} of {second}" for first in range(20) for second in range(20)]
    vocabulary = Vocabulary(Term(text, text) for text in terms)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(vocabulary.find, [". ".join(terms)] * 4))
    finally:
        sys.setswitchinterval(interval)
    assert [[mention.code for mention in found] for found in results] == [terms] * 4


def test_editing_leaves_the_original_alone():
    edited = VOCABULARY.edited([Term("rash"), Term("cough", "R05")], ["CHEST-PAIN", "unknown", "..."])
    assert marked("rash, chest pain", edited) == "[rash], chest [pain]"
    assert edited.find("cough")[0].code == "R05"
    assert marked("rash, chest pain") == "rash, [chest pain]"
    assert len(edited) == len(VOCABULARY)


def test_fingerprint_follows_the_terms_and_not_their_order():
    assert Vocabulary(reversed(list(VOCABULARY))).fingerprint == VOCABULARY.fingerprint
    assert VOCABULARY.edited([Term("pain", "R52")]).fingerprint != VOCABULARY.fingerprint


def test_survives_pickling():
    assert marked("chest pain", pickle.loads(pickle.dumps(VOCABULARY))) == "[chest pain]"


@pytest.mark.parametrize(("text", "cause"), [("--", "no letter or digit"), ("a " * 300, "longer than 500")])
def test_refuses_a_term_that_could_never_be_found(text, cause):
    with pytest.raises(InputError, match=cause):
        Vocabulary([Term(text)])
