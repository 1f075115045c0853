"""Decisions on disagreements, and the gold that follows."""
