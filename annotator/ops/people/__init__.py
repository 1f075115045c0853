"""Signing in, accounts and teams. These stand above the stages because they write the audit log and free tasks."""
