from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotator.accounts.credentials import change_account, password_path
from annotator.accounts.users import ensure_user, named_user
from annotator.common import commands


class Command(commands.Command):
    help = "Let someone back in: print a link for choosing a new password. This also turns the account on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument(
            "--administrator", action="store_true", help="make them an administrator, with a new account if need be"
        )
        parser.add_argument("--port", type=int, default=8000, help="the server's port, if it has no public address")

    def handle(self, *args: Any, user: str, administrator: bool, port: int, **options: Any) -> None:
        account = ensure_user(user) if administrator else named_user(user)
        change_account(None, account, active=True, administrator=administrator or None)
        self.stdout.write((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + password_path(None, account))
