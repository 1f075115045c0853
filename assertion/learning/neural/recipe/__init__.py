"""How the weights of `neural` are made. It needs the `recipe` extra; docs/learning.md gives the command."""
