import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import ATTRIBUTES, InputError, Labeler
from assertion.rules import ALGORITHMS, RuleSet

PIECES = [
    *["no", "not", "denies", "history of", "resolved", "versus", "if", "mother", "2010", "PMH:", "didn't", "nkda"],
    *["rash", "but", "or", "unlikely", "no further", "-ve", "İ", "😀", "é", "ß"],
    *[" ", " ", "  ", "\n", "\r\n", "\t", "\xa0", ".", ",", ":", "(", ")", "?", "- "],
]


@st.composite
def notes(draw):
    text = "".join(
        draw(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " "])).map("".join), min_size=1))
    )
    starts = draw(st.lists(st.integers(0, len(text) - 1), min_size=1, max_size=6))
    return text, [(start, draw(st.integers(start + 1, min(start + 12, len(text))))) for start in starts]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(derandomize=True, max_examples=150, deadline=None)
@given(note=notes())
def test_every_label_is_the_default_or_has_one_cue_within_the_text(algorithm, note):
    text, spans = note
    labeler = Labeler(algorithm)
    mentions = labeler.label(text, spans)
    assert [mention.span for mention in mentions] == spans
    for mention in mentions:
        cued = {cue.attribute: cue.value for cue in mention.cues}
        assert len(cued) == len(mention.cues)
        assert mention.labels() == {name: cued.get(name, ATTRIBUTES[name][0]) for name in labeler.attributes}
        for cue in mention.cues:
            assert 0 <= cue.start < cue.end <= len(text)
            assert 0 <= cue.scope_start < cue.scope_end <= len(text)
            assert text[cue.start : cue.end] == text[cue.start : cue.end].strip()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(note=notes())
def test_a_mention_is_labelled_alike_whatever_others_are_given(note):
    text, spans = note
    assert Labeler().label(text, spans) == [Labeler().label(text, [span])[0] for span in spans]


def test_a_cue_shows_its_words_and_scope_in_loosely_spaced_text():
    text = "😀 Well.   She is  negative   for  rash, but has fever."
    (cue,) = Labeler().label(text, [(text.index("rash"), text.index(","))])[0].cues
    assert (text[cue.start : cue.end], text[cue.scope_start : cue.scope_end].strip()) == ("negative   for", "rash,")


def test_a_heading_is_the_cue_of_its_section():
    (cue,) = Labeler().label("Past illnesses:\nmumps\nPlan: rest", [(16, 21)])[0].cues
    assert (cue.value, cue.start, cue.end, cue.scope_start, cue.scope_end) == ("historical", 0, 14, 0, 22)


def test_finds_mentions_only_when_no_spans_are_given():
    assert [(m.span, m.status) for m in Labeler().label("No fever.")] == [((3, 8), "absent")]
    assert Labeler().label("No fever.", []) == []
    assert Labeler().label("") == []


def test_a_denial_reaches_the_end_of_a_list_of_ten_thousand():
    spans = [(3 + 6 * index, 7 + 6 * index) for index in range(10_000)]
    assert {mention.status for mention in Labeler().label("No " + "rash, " * 10_000, spans)} == {"absent"}


@pytest.mark.parametrize(
    ("span", "cause"),
    [((2, 9), "outside"), ((-1, 2), "outside"), ((2, 2), "must end after"), ((1.5, 2), "whole"), (3, "pair")],
)
def test_a_bad_span_is_named(span, cause):
    with pytest.raises(InputError, match=f"span 2.*{cause}"):
        Labeler().label("rash", [(0, 4), span])


def test_an_unknown_algorithm_lists_the_known_ones():
    with pytest.raises(InputError, match="baseline, negex, context, pertinent"):
        Labeler("best")


def test_takes_its_rules_and_vocabulary_from_files_and_pickles_with_them(tmp_path):
    (tmp_path / "rules.txt").write_text(RuleSet.builtin("negex").with_cue("nix", "status", "absent", "forward").source)
    (tmp_path / "terms.txt").write_text("blorp\n")
    labeler = Labeler(rules=tmp_path / "rules.txt", vocabulary=tmp_path / "terms.txt")
    copy = pickle.loads(pickle.dumps(labeler))
    assert [(m.span, m.status) for m in copy.label("nix blorp, fever")] == [((4, 9), "absent")]
    assert (copy.name, copy.fingerprint) == ("rules.txt", labeler.fingerprint)


def test_a_batch_is_labelled_as_its_notes_are_alone():
    batch = [("No fever.", None), ("History of gout.", [(11, 15)]), ("Rash.", [])]
    assert Labeler().label_many(batch) == [Labeler().label(*note) for note in batch]


def test_an_engine_needs_no_rules_and_gets_the_whole_batch():
    class Sides:
        name, attributes, fingerprint, slow, rules = "sides", ("side",), "1", True, None
        sizes = []

        def label_many(self, notes):
            self.sizes.append(len(notes))
            for text, mentions in notes:
                for mention in mentions:
                    mention.set("side", text.split()[0])

    labeler = Labeler(model=Sides())
    found = labeler.label_many([("left rash", None), ("right arm", [(6, 9)])])
    assert [mention.labels() for (mention,) in found] == [{"side": "left"}, {"side": "right"}]
    assert (Sides.sizes, labeler.slow, labeler.attributes, Labeler().slow) == ([2], True, ("side",), False)


def test_threads_share_one_labeler():
    labeler = Labeler(rules=RuleSet.parse(RuleSet.builtin("pertinent").source))
    texts = [f"{' ' * index}No fever, but a history of gout. Rash: none" for index in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(labeler.label, texts)) == [Labeler().label(text) for text in texts]


def test_labelling_imports_nothing_heavy():
    program = "import sys, assertion; assertion.Labeler().label('No fever'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "assertion.concepts" in loaded
    assert not {"numpy", "scipy", "sklearn", "django"} & set(loaded)
