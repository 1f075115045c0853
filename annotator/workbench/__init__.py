"""Rule sets and models made from a study's gold."""
