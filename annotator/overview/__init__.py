"""The pages that look across the stages: the list of studies, and each study's front page."""
