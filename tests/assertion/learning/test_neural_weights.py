from assertion import Labeler


def test_the_weights_are_those_that_users_models_were_adapted_from():
    """Such a model loads only with these weights. So ship new ones beside them, not in their place."""
    assert Labeler("neural").fingerprint == "f0dc41ad848bd14c"
