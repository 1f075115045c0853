"""A team that gets better: qualification, each rater against the gold, feedback, and a check of the gold itself."""
