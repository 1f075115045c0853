"""Real `pertinent` processes, each set with its own data folder, for tests and benchmarks. This needs no Django.

with Server(folder) as server:
    server.command("ingest", "trial", "notes.jsonl")
    token = server.administrator_token()
    requests.get(f"{server.url}/api/schema/", headers={"Authorization": f"Token {token}"})
"""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"


def wait_for(condition, seconds=60):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s")
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    """`pertinent serve` on a free loopback port, which it keeps across restarts. `variables` join its environment.

    It uses SQLite unless given a DATABASE_URL of its own, so that it never shares the test run's database.
    """

    def __init__(self, folder, **variables):
        self.folder = Path(folder)
        self.data = Path(variables.get("PERTINENT_DATA", self.folder / "data"))
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("PERTINENT_", "DJANGO_"))
        }
        self.environment = inherited | {"PERTINENT_DATA": str(self.data), "DATABASE_URL": ""} | variables
        self.port = 0
        self.process = self.url = self.first_run_link = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        """All that the server and its worker have printed."""
        return (self.folder / "server.log").read_text()

    def spawn(self, *arguments, **options):
        return subprocess.Popen([sys.executable, MANAGE, *map(str, arguments)], env=self.environment, **options)

    def run(self, *arguments):
        """Run a command on this server's data, whether or not the server is up, and return the finished process."""
        command = [sys.executable, MANAGE, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def command(self, *arguments):
        """What a command prints. It must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def administrator_token(self, name="admin"):
        self.command("account", name, "--administrator")
        return self.command("token", name)

    def tokens(self, names):
        """A token for each of many accounts, from one process."""
        script = (
            "from annotator.accounts import tokens, users\n"
            f"for name in {list(names)!r}: print(tokens.create_token(users.named_user(name)))"
        )
        return self.command("shell", "--verbosity=0", "--no-imports", "--command", script).split()

    def start(self):
        with (self.folder / "server.log").open("a") as log:
            earlier = len(self.log)
            self.process = self.spawn("serve", "--port", self.port, stdout=log, stderr=log)
        try:
            wait_for(lambda: "is running at" in self.log[earlier:] or self.process.poll() is not None)
            assert self.process.poll() is None, self.log[earlier:]
        except BaseException:
            self.stop()
            raise
        printed = self.log[earlier:]
        self.url, port = re.search(r"(http://127\.0\.0\.1:(\d+))", printed).groups()
        self.port = int(port)
        link = re.search(r"\S+/welcome/\S+", printed)
        self.first_run_link = link and link[0]
        return self

    def workers(self):
        with suppress(psutil.NoSuchProcess):
            return [each for each in psutil.Process(self.process.pid).children(recursive=True) if not has_ended(each)]
        return []

    def memory(self):
        """The resident bytes of the server and its worker together."""
        return sum(each.memory_info().rss for each in [psutil.Process(self.process.pid), *self.workers()])

    def kill(self, *, server=True, worker=True):
        """SIGKILL, and wait until they are gone. `start()` brings the server back."""
        workers = self.workers()
        if server:
            self.process.kill()
            self.process.wait()
        for each in workers if worker else []:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        wait_for(lambda: all(map(has_ended, workers)))

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(20)
            except subprocess.TimeoutExpired:
                self.kill()
                raise
