"""What the settings take from the environment and the data folder. This runs before Django does."""

import os
import secrets
import sys
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from annotator.server.data_folder import unusable
from assertion.formats.common.outputs import atomic_file


def secret_key(folder: Path) -> str:
    """Made on first use."""
    path = folder / "secret-key"
    try:
        if not path.exists():
            with FileLock(folder / "locks" / "secret-key"):
                if not path.exists():
                    with atomic_file(path) as stream:
                        stream.write(secrets.token_urlsafe(50).encode())
        return path.read_text(encoding="utf-8")
    except OSError as error:
        sys.exit(unusable(folder, error))


def debug() -> bool:
    """Tracebacks show notes to whoever asks, so they are for a server that only this computer can reach."""
    wanted = switch("PERTINENT_DEBUG", default=False)
    if wanted and public_url():
        sys.exit("PERTINENT_DEBUG would show notes to anyone on the network. Unset it, or PERTINENT_PUBLIC_URL.")
    return wanted


def switch(name: str, *, default: bool) -> bool:
    meanings = {"": default, "on": True, "1": True, "true": True, "off": False, "0": False, "false": False}
    given = os.environ.get(name, "").strip().lower()
    if given not in meanings:
        sys.exit(f"{name} must be on or off.")
    return meanings[given]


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


def whole_number(name: str, default: int, least: int, most: int) -> int:
    given = os.environ.get(name) or str(default)
    if not given.isdecimal() or not least <= int(given) <= most:
        sys.exit(f"{name} must be a whole number from {least} to {most}.")
    return int(given)


def oidc() -> tuple[str, str, str] | None:
    """The sign-in provider's issuer, and our client id and secret there."""
    names = "PERTINENT_OIDC_ISSUER", "PERTINENT_OIDC_CLIENT_ID", "PERTINENT_OIDC_CLIENT_SECRET"
    issuer, client, secret = given = [os.environ.get(name, "").strip() for name in names]
    if not any(given):
        return None
    if not all(given):
        sys.exit(f"Signing in with a provider needs all of {', '.join(names)}.")
    parts = urlsplit(issuer)
    if parts.scheme != "https" and (parts.scheme != "http" or parts.hostname not in ("localhost", "127.0.0.1", "::1")):
        sys.exit("PERTINENT_OIDC_ISSUER must be an https address, unless the provider is on this computer.")
    return issuer, client, secret


def passwords() -> bool:
    wanted = switch("PERTINENT_PASSWORDS", default=True)
    if not wanted and not oidc():
        sys.exit("With PERTINENT_PASSWORDS off, nobody could sign in. Set PERTINENT_OIDC_ISSUER too.")
    return wanted
