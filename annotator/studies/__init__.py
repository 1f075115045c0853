"""A study, its members, who may see what, its audit log and its background jobs."""
