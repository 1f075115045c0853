from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings

from annotator.accounts.first_run import first_run_path, is_first_run
from annotator.common import commands
from annotator.server import serving
from annotator.server.logs import log_uncaught
from annotator.server.supervising import supervised_worker


class Command(commands.Command):
    help = "Start the web server and its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with serving.listen(host, port) as listener, suppress(KeyboardInterrupt), supervised_worker():
            web = serving.create_server(listener)
            url = settings.PUBLIC_URL or serving.local_url(listener)
            lines = [f"Pertinent is running at {url}/ (Ctrl-C stops it).", f"Its data is in {settings.DATA_DIR}"]
            if settings.PUBLIC_URL:
                lines.append(f"The reverse proxy should pass requests to {serving.local_url(listener)}")
            if settings.DEBUG:
                lines.append("Debug mode is on: error pages and this log may show notes.")
            if is_first_run():
                lines.append(
                    f"\nTo make the first account, open this link. It works once:\n\n  {url}{first_run_path()}\n"
                )
            self.stdout.write("\n".join(lines) + "\n")
            self.stdout.flush()
            log_uncaught()
            web.run()
