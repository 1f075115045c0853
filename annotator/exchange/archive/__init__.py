"""A whole study as one file: a zip of a manifest and, for each table, a file with a JSON row on each line."""
