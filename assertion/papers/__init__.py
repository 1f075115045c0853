"""What exists only to reproduce the two papers."""
