import time
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any

from annotator.common import commands
from annotator.server import working
from annotator.server.logs import log_uncaught
from annotator.server.supervising import die_with_supervisor, supervised_worker


class Command(commands.Command):
    help = "Start one more worker for imports and other long jobs. `serve` has one of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, supervised: bool, **options: Any) -> None:
        log_uncaught()
        if supervised:
            die_with_supervisor()
            working.work()
            return
        with suppress(KeyboardInterrupt), supervised_worker():
            self.stdout.write("The worker is waiting for jobs (Ctrl-C stops it).")
            self.stdout.flush()
            while True:
                time.sleep(3600)
