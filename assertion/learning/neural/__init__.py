"""The `neural` algorithm: the rules, a linear model, and a small encoder that reads where those two are unsure."""
