"""Refusals that pages, API and commands each report in their own way. Bad input is `assertion.InputError`."""

from assertion import InputError


class Conflict(InputError):
    """Someone else's change came between the read and the write."""
