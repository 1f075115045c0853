"""The Django app: one folder for each stage of a study."""
