"""What the settings take from the environment and the data folder. This runs before Django does."""

import os
import secrets
import stat
import sys
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    """The folder that holds all state, made if need be, and closed to other users."""
    folder = Path(os.environ.get("PERTINENT_DATA") or user_data_path("pertinent", appauthor=False))
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = folder.stat().st_mode
        if mode & stat.S_ISVTX and any(folder.iterdir()):
            sys.exit(f"{folder} is shared by all users. Set PERTINENT_DATA to a folder for Pertinent alone.")
        if mode & 0o077:
            folder.chmod(0o700)
        for name in ("locks", "temporary-files"):
            (folder / name).mkdir(mode=0o700, exist_ok=True)
        _make_secret_key(folder)
    except OSError as error:
        sys.exit(f"Can't use {folder} as the data folder: {error.strerror}. PERTINENT_DATA can name another.")
    return folder


def _make_secret_key(folder: Path) -> None:
    with FileLock(folder / "locks" / "secret-key"):
        if not (folder / "secret-key").exists():
            draft = folder / "secret-key.new"
            draft.touch(0o600)
            with draft.open("w") as stream:
                stream.write(secrets.token_urlsafe(50))
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(folder / "secret-key")


def public_url() -> str:
    """The address at which people reach a server that isn't on their own machine, or nothing."""
    given = os.environ.get("PERTINENT_PUBLIC_URL", "").strip()
    parts = urlsplit(given.lower())
    if given and (parts.scheme != "https" or not parts.hostname or parts.path.strip("/") or parts.query):
        sys.exit("PERTINENT_PUBLIC_URL must be an https address without a path, such as https://pertinent.example.org")
    return given and f"https://{parts.netloc.removesuffix(':443')}"


def database_url() -> str:
    given = os.environ.get("DATABASE_URL", "").strip()
    if given and not given.startswith(("postgres://", "postgresql://")):
        sys.exit("DATABASE_URL must start with postgres://. Leave it unset to use SQLite in the data folder.")
    return given


def idle_minutes() -> int:
    given = os.environ.get("PERTINENT_IDLE_MINUTES") or "30"
    if not given.isdecimal() or not 2 <= int(given) <= 10_080:
        sys.exit("PERTINENT_IDLE_MINUTES must be a whole number from 2 to 10080.")
    return int(given)
