"""Agreement between raters, and algorithms against the gold."""
