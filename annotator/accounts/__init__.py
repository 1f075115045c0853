"""People, signing in, and API tokens."""
