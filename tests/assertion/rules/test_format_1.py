"""A lexicon of format 1 labels as release 0.1 did, which gave every result here."""

from pathlib import Path

import pytest

from assertion import InputError, Labeler
from assertion.rules import RuleSet
from tests.assertion.rules.inline import relabel


@pytest.fixture(scope="module")
def labeler():
    """With the default lexicon of that release, which its models carry."""
    return Labeler(rules=Labeler(model=Path(__file__).parents[1] / "learning" / "model-v1.gz").rules)


def test_stored_runs_keep_their_fingerprints(labeler):
    assert labeler.fingerprint == "1e951ff13b5f1e38"
    assert [Labeler(name).fingerprint for name in ("context", "negex", "baseline")] == [
        "1d0586528c78f26e",
        "74a6286af73bb04b",
        "54d7a8344c4f7f67",
    ]


@pytest.mark.parametrize(
    "marked",
    [
        # Format 2 reads these another way.
        "FAMILY HISTORY: , [Gout|historical other].,PHYSICAL EXAMINATION:,  A faint [rash|other].",
        "PAST MEDICAL AND FAMILY HISTORY: [Eczema|historical other].",
        "[Fever]:\nnone",
        "Return if you have:\n[Fever].\n[Rash].",
        "NO [FEVER|absent] AND [COUGH|absent] IS WORSE.",
        # These need the words that format 2 gives as its grammar.
        "No [fever|absent] and [cough] is worse.",
        "Likely [gout|ambiguous], [sprain|ambiguous] or [strain|ambiguous]. Likely [gout|ambiguous], [sprain].",
    ],
)
def test_labels_are_unchanged(labeler, marked):
    assert relabel(labeler, marked) == marked


def test_grammar_needs_format_2():
    with pytest.raises(InputError, match="needs 'format: 2'"):
        RuleSet.parse("format: 1\nalgorithm: pertinent\n[grammar or]\noder")
