"""Finding and making the data folder. Nothing here may import sqlite3, as filelock does: see `keep_sqlite_inside`."""

import os
import stat
import sys
from pathlib import Path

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
    except OSError as error:
        sys.exit(unusable(folder, error))
    return folder


def unusable(folder: Path, error: OSError) -> str:
    return f"Can't use {folder} as the data folder: {error.strerror}. PERTINENT_DATA can name another."


def keep_sqlite_inside() -> None:
    """SQLite's temporary files hold notes. It reads this variable only once, when it is first imported."""
    os.environ["TMP" if sys.platform == "win32" else "SQLITE_TMPDIR"] = str(data_folder() / "temporary-files")
