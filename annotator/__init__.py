"""The Django app: one folder for each subject."""
