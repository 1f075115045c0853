import pickle
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from assertion.pipelines.spacy_tokens import TextReader, TokenOffsets

FLAGS = ["is_negated", "is_uncertain", "is_historical", "is_hypothetical", "is_family"]
NOTE = "🫁 No fever. Possible pneumonia. Her mother had gout. Return if chest pain develops. Has a cough."


@pytest.fixture
def nlp():
    """The checkout's entry point is loaded as spaCy would load an installed one."""
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    EntryPoint("pertinent", project["entry-points"]["spacy_factories"]["pertinent"], "spacy_factories").load()
    return spacy.blank("en")


def flags(spans):
    return {span.text: [flag for flag in FLAGS if span._.get(flag)] for span in spans}


def test_it_finds_entities_and_sets_medspacys_flags(nlp):
    nlp.add_pipe("pertinent")
    doc = nlp(NOTE)
    assert flags(doc.ents) == {
        "fever": ["is_negated"],
        "pneumonia": ["is_uncertain"],
        "gout": ["is_historical", "is_family"],
        "chest pain": ["is_hypothetical"],
        "cough": [],
    }
    fever = doc.ents[0]
    [modifier] = fever._.modifiers
    assert (fever.kb_id_, fever.label_) == ("R50.9", "PROBLEM")
    assert (modifier.category, doc[slice(*modifier.modifier_span)].text) == ("NEGATED_EXISTENCE", "No")
    assert doc._.context_graph.edges[0] == (fever, modifier)
    saved = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert (flags(saved.ents), *saved.ents[0]._.modifiers) == (flags(doc.ents), modifier)


def test_it_labels_only_what_an_earlier_component_found(nlp):
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "zorp"}])
    nlp.add_pipe("pertinent")
    assert [flags(doc.ents) for doc in nlp.pipe(["No zorp or fever.", "No fever.", ""])] == [
        {"zorp": ["is_negated"]},
        {},
        {},
    ]
    nlp.replace_pipe("pertinent", "pertinent", config={"find": True})
    assert flags(nlp("No fever.").ents) == {"fever": ["is_negated"]}


def test_it_takes_rules_a_vocabulary_and_a_span_group_and_can_be_saved(nlp, tmp_path):
    (tmp_path / "terms.txt").write_text("zorp\n")
    config = {"algorithm": "negex", "vocabulary": str(tmp_path / "terms.txt"), "input_span_type": "group"}
    nlp.add_pipe("pertinent", config=config)
    nlp.to_disk(tmp_path / "pipeline")
    for copy in spacy.load(tmp_path / "pipeline"), pickle.loads(pickle.dumps(nlp)):
        doc = copy("No history of zorp or fever.")
        assert (doc.ents, flags(doc.spans["medspacy_spans"])) == ((), {"zorp": ["is_negated"]})


ENGLISH, READER = spacy.blank("en"), TextReader()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["no", "NOUN", "PUNCT", " ", "  ", "\n", ".", "🫁", "don't"])).map("".join))
def test_text_and_offsets_are_spacys_own(text):
    doc = ENGLISH(text)
    assert READER.text_of(doc) == text
    words = [token for token in doc if not token.is_space]
    for first, last in zip(words, words[1:] + words[-1:], strict=True):
        assert TokenOffsets(doc, text).tokens(first.idx, last.idx + 1) == (first.i, last.i + 1)
