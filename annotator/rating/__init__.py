"""Who rates what, and the judgments that they make."""
