"""The reading and writing that the formats share."""
