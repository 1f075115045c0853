from argparse import ArgumentParser
from typing import Any

from annotator.accounts.credentials import issue_token
from annotator.accounts.users import named_user
from annotator.common import commands


class Command(commands.Command):
    help = (
        "Print a new API token for an account. It lasts 90 days, or PERTINENT_TOKEN_DAYS. If the account signs in "
        "through your organisation, the token works only within 24 hours of a sign-in, or PERTINENT_OIDC_HOURS."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--name", default="From the command line", help="what the account page calls it")

    def handle(self, *args: Any, user: str, name: str, **options: Any) -> None:
        self.stdout.write(issue_token(None, named_user(user), name))
