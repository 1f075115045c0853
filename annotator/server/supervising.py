"""Keeping a worker process alive for as long as this process lives, and no longer."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


def _run_worker(lifeline: int) -> int:
    """Run a worker in a new process, with this one's import path. Returns its exit code."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.call(
        [sys.executable, "-P", "-m", "annotator", "worker", "--supervised"], stdin=lifeline, env=environment
    )


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    # The worker ends when this pipe closes, which happens even if this process is killed.
    theirs, ours = os.pipe()

    def keep_alive() -> None:
        while not stopping.is_set():
            started = time.monotonic()
            try:
                code = _run_worker(theirs)
            except OSError:
                logger.exception("The worker could not be started")
                code = 1
            if not stopping.wait(0.1):
                logger.warning("The worker ended with code %s, and is being started again", code)
                stopping.wait(started + 2 - time.monotonic())  # in case it fails at every start

    thread = threading.Thread(target=keep_alive, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        os.close(ours)
        thread.join(5)


def die_with_supervisor() -> None:
    """Make this worker exit when its supervisor does. The next worker restarts any job that it was running."""
    # On Windows, loading a DLL hangs while a thread is reading standard input, so the pipe moves elsewhere.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
