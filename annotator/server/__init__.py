"""Running the product: server, worker, backups and upgrades."""
