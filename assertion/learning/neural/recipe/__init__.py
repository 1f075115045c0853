"""How the weights of `neural` are made.

Our labels name a public note only by a hash of its text, so first get the notes from the sources in docs/accuracy.md:

    pip install ".[recipe]"
    python -m assertion.learning.neural.recipe MTSAMPLES ACI PRIMOCK --gold KIT MACCROBAT \\
        --output FOLDER

This downloads the base model, and takes half an hour on one core. Nothing else needs PyTorch.
Don't write over the released weights: `assertion.learning.neural` says why, and how to add new ones.
"""
