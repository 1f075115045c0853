"""Long work that a worker does, and the files that wait for it."""
