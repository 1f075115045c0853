import gzip
import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import ATTRIBUTES, InputError, Labeler
from assertion.__main__ import main
from assertion.formats import write
from assertion.learning import load_model, train
from assertion.learning.neural import engine
from assertion.learning.neural.passages import passages
from assertion.rules import RuleSet

# Wording that its rules lack.
UNUSUAL = "Investigations for pheochromocytoma are pending."
NOTES = [UNUSUAL, "No fever, but a cough.", "Mother has gout.\nPMH: asthma\nReturn if wheeze.", "Possibly pneumonia."]


@pytest.fixture(scope="module")
def neural():
    return Labeler("neural")


def test_where_it_agrees_with_the_rules_it_keeps_their_cues(neural):
    ours, ruled = neural.label(NOTES[2]), Labeler(rules=neural.rules).label(NOTES[2])
    assert [replace(mention, confidence=None) for mention in ours] == ruled
    assert [mention.temporality for mention in ours[1:]] == ["historical", "hypothetical"]
    assert min(mention.confidence["status"] for mention in ours) > 0.9


def test_where_it_overrules_them_it_says_so(neural):
    assert Labeler(rules=neural.rules).label(UNUSUAL)[0].status == "present"
    (mention,) = neural.label(UNUSUAL)
    (cue,) = mention.cues
    assert (mention.status, cue.rule, cue.overrules) == ("ambiguous", "neural overrules present", True)
    assert (cue.attribute, cue.value, cue.start, cue.end) == ("status", "ambiguous", *mention.span)
    assert 0.4 < mention.confidence["status"] < neural.label("No fever.")[0].confidence["status"]


def test_a_note_is_labelled_alike_alone_in_a_batch_in_threads_and_by_a_copy(neural):
    alone = [neural.label(text) for text in NOTES]
    assert neural.label_many([(text, None) for text in reversed(NOTES)]) == alone[::-1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(neural.label, NOTES * 3)) == alone * 3
    assert len(pickled := pickle.dumps(neural)) < 1000
    assert [pickle.loads(pickled).label(text) for text in NOTES] == alone


def test_the_command_gives_the_same_bytes_with_two_jobs(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"id": text, "text": text}) + "\n" for text in NOTES))
    arguments = ["label", str(tmp_path / "in.jsonl"), "--algorithm", "neural", "--output"]
    assert main([*arguments, str(tmp_path / "one.jsonl")]) == 0
    subprocess.run([sys.executable, "-m", "assertion", *arguments, tmp_path / "two.jsonl", "--jobs", "2"], check=True)
    assert b"neural overrules" in (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()


def test_nothing_heavy_is_loaded_until_it_labels():
    program = "import sys, assertion; x = assertion.Labeler('neural'); x.fingerprint, x.slow; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "assertion" in loaded
    assert not loaded & {"numpy", "onnxruntime", "tokenizers"}


@pytest.mark.parametrize("name", engine.FILES)
def test_its_fingerprint_covers_each_of_its_files(neural, tmp_path, name):
    shutil.copytree(engine.BUILT_IN, tmp_path, dirs_exist_ok=True)
    assert engine.Neural(tmp_path).fingerprint == neural.fingerprint
    (tmp_path / name).write_bytes(b"changed")
    assert engine.Neural(tmp_path).fingerprint != neural.fingerprint


PIECES = ["no ", "fever", ". ", "\n", " ", "PMH:", "😀", "İ", "\ud800", "\0", "maybe, " * 90, "x" * 500, "?" * 300]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join), st.data())
def test_it_labels_any_spans_in_the_order_given(neural, text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=3))
    spans = [(start, data.draw(st.integers(start + 1, len(text)))) for start in starts]
    assert sorted(index for each in passages(text, spans, neural.rules) for index in each.mentions) == [
        *range(len(spans))
    ]
    found = neural.label(text, spans)
    assert [mention.span for mention in found] == spans
    assert all(1 / 3 <= mention.confidence[name] <= 1 for mention in found for name in ATTRIBUTES)


def test_a_passage_has_its_heading_what_leads_its_list_and_the_sentence_before():
    text = "PLAN:\nCome back for:\n- chills\n- any new rash\n"
    (passage,) = passages(text, [(text.index("rash"), len(text) - 1)], RuleSet.builtin("pertinent"))
    assert passage == ("PLAN: Come back for: - chills", "- any new rash", [0], [(10, 14)])


def with_own(notes):
    """`kind` follows from the finding, and `coin` from nothing."""
    for number, note in enumerate(notes):
        for mention in note.mentions:
            disease = note.text[mention.start : mention.end] in ("gout", "angina")
            mention.own = {"kind": "disease" if disease else "symptom", "coin": "ht"[number % 2], "site": "here"}
    return notes


@pytest.fixture(scope="module")
def adapted(gold):
    return train(with_own(gold()), algorithm="neural")


def test_adapting_learns_a_sites_habits_and_own_attributes(adapted, gold, neural):
    labeler = Labeler(model=adapted)
    assert (labeler.attributes, labeler.slow) == ((*ATTRIBUTES, "kind"), True)
    for note in with_own(gold(6, "unseen")):
        for expected, found in zip(
            note.mentions, labeler.label(note.text, [m.span for m in note.mentions]), strict=True
        ):
            assert replace(expected, own={"kind": expected.get("kind")}).labels().items() <= found.labels().items()
    text = "An erstwhile gout is on the list."
    assert neural.label(text)[0].temporality == "recent"
    assert [cue.rule for cue in labeler.label(text)[0].cues] == ["model overrules recent"]
    reasons = {name: outcome["reason"] for name, outcome in adapted.report["attributes"].items()}
    assert reasons["experiencer"].startswith("Left to neural, since the gain was not clear")
    assert reasons["coin"].startswith("Left unlabelled, since the gain was not clear")
    assert reasons["site"] == "Left unlabelled: it takes 2 to 20 values of site in the gold (it has 1)."


def test_an_adapted_model_is_a_small_file_that_needs_the_same_encoder(adapted, tmp_path):
    adapted.save(path := tmp_path / "model")
    assert path.stat().st_size < 100_000
    for copy in (load_model(path), pickle.loads(pickle.dumps(adapted))):
        assert copy.fingerprint == adapted.fingerprint
        assert Labeler(model=copy).label(NOTES[2]) == Labeler(model=adapted).label(NOTES[2])
    content = gzip.decompress(path.read_bytes())
    for old, new, message in [
        (Labeler("neural").fingerprint, "0" * 16, "weights '0000000000000000', which need a later release"),
        ('"attribute": "kind"', '"attribute": "start"', "can't be a name"),
        ('["symptom", "disease"]', '["symptom", 3]', "two or more values"),
    ]:
        path.write_bytes(gzip.compress(content.replace(old.encode(), new.encode())))
        with pytest.raises(InputError, match=message):
            load_model(path)


def test_the_commands_adapt_it_and_label_an_own_attribute(gold, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notes = with_own(gold(20))
    for mention in (mention for note in notes for mention in note.mentions):
        mention.own = {"kind": mention.get("kind")}
    write(notes, "gold.jsonl", "jsonl")
    (tmp_path / "schema.toml").write_text('[attributes.kind]\nvalues = ["symptom", "disease"]')
    (tmp_path / "note.txt").write_text("He reports gout today. There is no cough.")
    assert main(["train", "gold.jsonl", "--algorithm", "neural", "--schema", "schema.toml", "-o", "model"]) == 0
    assert main(["label", "note.txt", "--model", "model", "-o", "out.jsonl"]) == 0
    assert [each["kind"] for each in json.loads((tmp_path / "out.jsonl").read_text())["mentions"]] == [
        "disease",
        "symptom",
    ]
