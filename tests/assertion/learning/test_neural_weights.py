"""Users' models load only with the weights that they were trained on, so new weights must ship beside these."""

from pathlib import Path

import pytest

from assertion import Labeler


def test_the_weights_are_those_that_users_models_were_adapted_from():
    assert Labeler("neural").fingerprint == "f0dc41ad848bd14c"


def test_a_stored_model_on_neural_labels_as_it_did():
    """It was trained on the `gold` fixture, with an attribute of its own. Never make the file anew."""
    labeler = Labeler(model=Path(__file__).parent / "model-v2.gz")
    text = "An erstwhile gout is on the list. Her mother has angina. Tests for anemia are pending."
    found = labeler.label(text)
    assert labeler.fingerprint == "0dd43c11ea9dd89f"
    assert [(text[mention.start : mention.end], *mention.labels().values()) for mention in found] == [
        ("gout", "present", "historical", "patient", "disease"),
        ("angina", "present", "historical", "other", "disease"),
        ("anemia", "ambiguous", "recent", "patient", "symptom"),
    ]
    assert found[-1].confidence["status"] == pytest.approx(0.92, abs=0.05)  # 8-bit arithmetic differs by processor
