"""Notes and labels in and out of a study."""
