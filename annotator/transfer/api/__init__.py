"""The REST routes for all that this stage’s pages do."""
