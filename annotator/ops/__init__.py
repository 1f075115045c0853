"""Running the product: server, worker, migrations and backups."""
