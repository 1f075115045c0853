import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion.text import sections, sentences, words

LONG = "The patient was comfortable overnight and slept without any new"


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee saw her at 9 a.m. today.", " ", "She was well!", " ", "Was she?", " ", "Perhaps."],
        ["Dose 2.5 mg b.i.d. for pain, e.g. cramps vs. spasm."],
        ["Has hepatitis B.", " ", "Grew E. coli and H. PYLORI."],
        ["Has reflux.", "", "Sleeps badly."],
        ["no fever.", " ", "no cough."],
        ["1. Asthma.", "\n", "2. Gout", "\n", "- mild", "\n", "• old"],
        ["Imp: ?pneumonia, ? flu"],
        ["Fever? No.", " ", "Cough: yes", "  ", "Rash: no"],
        ["Findings:", "\n", "small cyst"],
        ["No rash", "\r\n \r\n", "fever at night"],
        ["No rash", "\n", "Fever at night"],
        ["No sign of\nFever or\r\nrash."],
        [f"{LONG}\ncomplaints."],
        [LONG, "\n", "Plan: home."],
        ["PLAN:", ",", "1. Aspirin b.i.d., Lasix, rest.", ",", "2. Review."],
    ],
    ids=lambda pieces: pieces[0][:20],
)
def test_sentences(expected):
    """The pieces are sentences and the gaps between them, in turn."""
    text = "".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected[::2]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["Plan", "PMH", "no", "Dr", "1", "😀", *" \n\r\t.:?•-)"])).map("".join))
def test_sentences_hold_all_the_text_once_and_sections_never_overlap(text):
    pieces = [text[start:end] for start, end in sentences(text)]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    edges = [edge for section in sections(text) for edge in (section.start, section.end)]
    assert edges == sorted(edges)
    assert all(text.startswith(section.heading, section.start) for section in sections(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Seen today.\nHPI: cough\nPMHx - gout\n", [("hpi", "HPI: cough\n"), ("past_history", "PMHx - gout\n")]),
        ("Family History\n\nGout.\n\nAsthma.", [("family_history", "Family History\n\nGout.\n\nAsthma.")]),
        ("Allergies:\n- nuts\n\n- latex\n\nHe is well.", [("allergies", "Allergies:\n- nuts\n\n- latex")]),
        ("PMH:\nHeart: angina\nCOPD\n", [("past_history", "PMH:\nHeart: angina\nCOPD\n")]),
        ("PMH: gout\nTravel: none", [("past_history", "PMH: gout\n"), ("other", "Travel: none")]),
        ("PLAN: rest  SOCIAL HISTORY: none", [("plan", "PLAN: rest  "), ("social_history", "SOCIAL HISTORY: none")]),
        ("HPI:,Cough.,FAMILY HISTORY: ,Gout.", [("hpi", "HPI:,Cough.,"), ("family_history", "FAMILY HISTORY: ,Gout.")]),
        ("FAMILY AND SOCIAL HISTORY: smokes", [("social_history", "FAMILY AND SOCIAL HISTORY: smokes")]),
        ("ROS:\nGENERAL: tired\nHEENT: well", [("review_of_systems", "ROS:\nGENERAL: tired\nHEENT: well")]),
        ("Her family history is dull. Allergy-like signs: none", []),
    ],
)
def test_sections(text, expected):
    assert [(section.kind, text[section.start : section.end]) for section in sections(text)] == expected


def test_words_keep_contractions_and_decimals_whole():
    text = "She didn’t take 2.5 mg, x-ray: naïve."
    assert [text[start:end] for start, end in words(text)] == [
        "She",
        "didn’t",
        "take",
        "2.5",
        "mg",
        "x",
        "ray",
        "naïve",
    ]
