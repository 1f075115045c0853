"""The pilot, the sample, and who rates what."""
