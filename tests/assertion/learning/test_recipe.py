import json

import numpy as np
import pytest

from assertion import Document, Labeler, Mention
from assertion.formats import write
from assertion.learning.neural import TOKENIZER, engine
from assertion.learning.neural.encoder import Encoder
from assertion.learning.neural.passages import passages, tokenize
from assertion.learning.neural.recipe import corpora
from assertion.learning.neural.weighing import normalized
from assertion.rules import RuleSet


@pytest.fixture
def tiny_base(tmp_path):
    """A small BERT of random weights, so that nothing is downloaded."""
    torch = pytest.importorskip("torch", reason="needs the recipe extra")
    import transformers

    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(**sizes, initializer_range=0.2)).save_pretrained(tmp_path / "base")
    (tmp_path / "base" / TOKENIZER).write_bytes((engine.BUILT_IN / TOKENIZER).read_bytes())
    return str(tmp_path / "base")


def test_the_recipe_makes_a_model_that_knows_what_the_rules_do_not(tiny_base, gold, tmp_path, monkeypatch, capsys):
    from assertion.learning.neural.recipe import __main__ as recipe

    notes = gold(90)
    write([Document(note.id, note.text) for note in notes], tmp_path / "notes.jsonl", "jsonl")
    (tmp_path / "labels").mkdir()
    with (tmp_path / "labels" / "aci.jsonl").open("w") as file:
        for note in notes:
            mentions = [[*mention.span, " ".join(mention.labels().values())] for mention in note.mentions]
            print(json.dumps({"sha256": corpora.digest(note.text), "mentions": mentions}), file=file)
    monkeypatch.setattr(recipe, "EPOCHS", 12)
    monkeypatch.setattr(recipe, "RATE", 5e-3)
    folder = tmp_path / "made"
    recipe.main([f"{tmp_path}/notes.jsonl", f"--labels={tmp_path}/labels", f"--base={tiny_base}", f"--output={folder}"])
    assert "neural 0 wrong" in capsys.readouterr().out
    text, span = "Looks well, zilch rash.", (18, 22)
    assert Labeler(model=engine.Neural(folder)).label(text, [span])[0].cues[0].rule == "neural overrules present"
    scores, _ = Encoder(folder).read(passages(text, [span], RuleSet.builtin("pertinent")), 1)
    assert np.exp(normalized(scores))[0, 1] > 0.8  # the encoder has learned it, and not only the screen


def test_the_exported_graph_computes_what_pytorch_does(tiny_base, tmp_path):
    from assertion.learning.neural.recipe.export import export
    from assertion.learning.neural.recipe.network import Network

    export(network := Network(tiny_base), tmp_path)
    (passage,) = passages("It rained. No rash or sore throat.", [(14, 18), (22, 33)], RuleSet.builtin("pertinent"))
    scores, _ = Encoder(tmp_path).read([passage], 2)
    expected = network.eval()([tokenize(passage, network.tokenizer)]).detach().numpy()
    assert normalized(scores) == pytest.approx(expected, abs=0.05)


def test_a_note_that_is_nearly_one_set_aside_is_not_used():
    sentences = [
        f"This is the long sentence about the {word} of this patient." for word in ("arm", "leg", "hip", "eye")
    ]
    texts = {"set aside": sentences[:3], "validation": sentences[1:3], "training": sentences[:2]}
    notes = [Document(part, " ".join(text), {"part": part}) for part, text in texts.items()]
    other = Document("other", " ".join(sentences[2:]), {"part": "training"})
    assert corpora.usable_parts([*notes, other]) == ([other], [])


def test_our_labels_hold_no_public_text_and_fit_the_texts_that_we_wrote():
    for path in corpora.LABELS.iterdir():
        keys = {key for line in path.read_bytes().splitlines() for key in json.loads(line)}
        assert keys == {"text" if path.stem.startswith(("written", "rule-cases")) else "sha256", "mentions"}
    written = list(corpora.our_labels([]))
    assert {note.meta["part"] for note in written} == {"training", "validation", "set aside"}
    assert all(0 <= m.start < m.end <= len(note.text) for note in written for m in note.mentions)


def test_a_corpus_that_never_says_ambiguous_teaches_nothing_about_doubt(tmp_path):
    texts = ["Possible gout.", "Definite gout."]
    write([Document(text, text, {}, [Mention(9, 13, "present")]) for text in texts], tmp_path / "k.jsonl", "jsonl")
    assert [note.mentions[0].status for note in corpora.other_labels(tmp_path / "k.jsonl")] == [None, "present"]
