"""The backups that are taken before a migration or a restore. They expire, or deleted notes would stay for ever."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

KEPT_FOR = timedelta(days=30)


def _folder() -> Path:
    return Path(settings.DATA_DIR, "backups")


def path_before(occasion: str) -> Path:
    _folder().mkdir(mode=0o700, exist_ok=True)
    return _folder() / f"{timezone.now():%Y-%m-%d-%H%M%S-%f}-before-{occasion}.backup"


def lifetimes() -> dict[Path, tuple[datetime, datetime]]:
    """When each was made, and when it expires. A file that someone else put in the folder is not one of them."""
    paths = _folder().glob("????-??-??-??????-??????-before-*.backup")
    made = {path: datetime.fromtimestamp(path.stat().st_mtime, UTC) for path in paths}
    return {path: (at, at + KEPT_FOR) for path, at in made.items()}


def remove_expired() -> None:
    for path, (_, expiry) in lifetimes().items():
        if expiry < timezone.now():
            path.unlink(missing_ok=True)
