"""Plumbing that every stage uses, and that knows nothing of studies."""
