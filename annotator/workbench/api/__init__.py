"""The workbench in the REST API."""
