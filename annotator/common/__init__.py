"""Shared helpers that do not depend on studies."""
