"""The web server: waitress, with its limits set for a team of raters and for large uploads."""

import errno
import ipaddress
import socket
import sys
import threading
import time
from typing import Any

import waitress.server
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotator.common.storage import free_space
from annotator.corpus.engines import labeler
from assertion import InputError

THREADS = 8
OPEN_FILES = 8192


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError("A port is a number from 0 to 65535.")
    try:
        # IPv4 first: "localhost" may also name ::1, which not every client tries.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not settings.PUBLIC_URL and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"Serving on {host} would open the notes to the network. First put a reverse proxy with TLS in front, "
                "and set PERTINENT_PUBLIC_URL to its address, such as https://pertinent.example.org"
            )
        return socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use, perhaps by another Pertinent. Stop it, or choose another --port."
            ) from None
        raise InputError(f"Can't serve on {host}, port {port}: {error.strerror}") from None


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(listener: socket.socket) -> Any:
    proxy: dict[str, Any] = {}
    if settings.PUBLIC_URL:
        proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    _allow_open_files()
    server = waitress.server.create_server(
        _load_application(),
        sockets=[listener],
        threads=THREADS,
        ident="Pertinent",
        max_request_body_size=settings.MAX_UPLOAD_SIZE,
        recv_bytes=256 * 1024,
        # A browser keeps up to six connections open. Windows has only select(), which takes 512 sockets.
        connection_limit=500,
        asyncore_use_poll=True,
        **proxy,
    )
    threading.Thread(target=_follow_free_space, args=[server], daemon=True).start()
    return server


def _follow_free_space(server: Any) -> None:
    """Keep the request size limit below the free disk space, since waitress stores a body before Django sees it."""
    while True:
        room = max(free_space(), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)  # so that a save gets the disk-full message
        server.adj.max_request_body_size = min(room, settings.MAX_UPLOAD_SIZE)
        time.sleep(1)


def _load_application() -> Any:
    """Import every page now, so that the first visitor doesn't wait."""
    application = get_wsgi_application()
    get_resolver().check()
    labeler().label("No fever.")  # loads the default rules and vocabulary
    return application


def _allow_open_files() -> None:
    """Each file of an upload stays open until the request ends, and macOS starts us with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))
