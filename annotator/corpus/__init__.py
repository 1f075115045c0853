"""Notes, the items cut from them, vocabularies, and algorithms' runs."""
