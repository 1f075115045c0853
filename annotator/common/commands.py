from typing import Any

from django.core.management.base import BaseCommand, CommandError

from assertion import InputError


class Command(BaseCommand):
    """The base of our commands: bad input ends in one line on standard error, not a traceback."""

    requires_system_checks: list[str] = []  # they import every page, which costs more than most commands take

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from None
