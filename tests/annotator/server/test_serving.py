import socket
import stat
import sys

import pytest
import requests
from django.conf import settings

from annotator.server import environment
from annotator.server.serving import listen
from assertion import InputError
from tests.servers import wait_for

PUBLIC = "https://pertinent.example.org"


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        listen("127.0.0.1", taken.getsockname()[1])


def test_serving_beyond_loopback_needs_a_public_address(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It would have listened."))
    with pytest.raises(InputError, match="PERTINENT_PUBLIC_URL"):
        listen("0.0.0.0", 0)


@pytest.mark.parametrize("url", ["http://example.org", "example.org", "https://example.org/pertinent"])
def test_a_public_address_is_https_with_no_path(monkeypatch, url):
    monkeypatch.setenv("PERTINENT_PUBLIC_URL", url)
    with pytest.raises(SystemExit, match="https"):
        environment.public_url()


def test_debug_mode_is_off_by_default_and_refused_beyond_this_computer(monkeypatch):
    assert not environment.debug()
    monkeypatch.setenv("PERTINENT_DEBUG", "on")
    assert environment.debug()
    monkeypatch.setenv("PERTINENT_PUBLIC_URL", PUBLIC)  # without which nothing but loopback is served
    with pytest.raises(SystemExit, match="PERTINENT_DEBUG"):
        environment.debug()


@pytest.mark.process
def test_a_fresh_public_server_from_start_to_kill(new_server):
    """One story, since each start takes seconds."""
    server = new_server(PERTINENT_PUBLIC_URL=PUBLIC)
    server.data.mkdir(mode=0o755)
    racer = server.spawn("account", "early", "--administrator")
    server.start()
    assert racer.wait() == 0
    assert "no issues" in server.command("check", "--deploy", "--tag=security", "--fail-level=WARNING")

    assert server.first_run_link.startswith(f"{PUBLIC}/welcome/")
    link = server.first_run_link.replace(PUBLIC, server.url)
    proxied = {"Host": "pertinent.example.org", "X-Forwarded-Proto": "https"}
    assert requests.get(link, allow_redirects=False).headers["Location"] == server.first_run_link
    page = requests.get(link, headers=proxied, allow_redirects=False)
    assert "Make the first account" in page.text
    assert "Secure" in page.headers["Set-Cookie"]
    assert (
        requests.get(f"{server.url}/static/common/base.css", headers=proxied, allow_redirects=False).status_code == 200
    )
    assert not set(page.cookies.keys()) & {settings.CSRF_COOKIE_NAME, "csrftoken"}  # another installation's names
    if sys.platform != "win32":
        assert not [path for path in [server.data, *server.data.iterdir()] if stat.S_IMODE(path.stat().st_mode) & 0o077]

    health = f"{server.url}/api/health/"
    assert wait_for(lambda: requests.get(health)).json() == {"database": True, "worker": True}
    server.kill(server=False)
    # A killed process keeps its lock until its last thread has ended, which may be a moment later.
    [dead] = wait_for(lambda: [answer for answer in [requests.get(health)] if not answer.ok])
    assert (dead.status_code, dead.json()) == (503, {"database": True, "worker": False})
    wait_for(lambda: requests.get(health))
    server.kill(worker=False)  # which waits for the worker to follow
