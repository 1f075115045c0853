"""Which migrations this release has, found without importing them."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

from django.apps import apps

from assertion import InputError

Migration = tuple[str, str]


def known_migrations() -> set[Migration]:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def refuse_newer(applied: Iterable[Migration], what: str) -> None:
    """Old code would misread a newer release's tables, and could damage them."""
    if any(app == "annotator" for app, _ in set(applied) - known_migrations()):
        raise InputError(f"{what} was written by a newer release of Pertinent. Install that release.")
