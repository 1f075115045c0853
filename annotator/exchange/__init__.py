"""Notes and labels into and out of a study, and whole studies as archives."""
