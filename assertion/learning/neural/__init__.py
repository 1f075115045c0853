"""The `neural` algorithm: the rules, a linear model, and a small encoder that reads where those two are unsure."""

NEURAL = "neural"
GRAPH, TOKENIZER, SCREEN, MIXING = FILES = "encoder.onnx", "tokenizer.json", "screen.model", "mixing.json"
