"""The `neural` algorithm: the rules, a linear model, and a small encoder that reads where those two are unsure.

Never change or remove the files in data/. Users' models build on them and name them by fingerprint, and load with no
others. Ship new weights in a folder beside data/, and have `load_model` pick the folder that a model names.
"""

NEURAL = "neural"
GRAPH, TOKENIZER, SCREEN, MIXING = FILES = "encoder.onnx", "tokenizer.json", "screen.model", "mixing.json"
