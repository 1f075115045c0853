"""The `pertinent` command."""

import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from assertion import InputError, __version__

HELP = {"-h", "--help"}
# In the order of a study. Any other command of ours is listed after these.
ORDER = ["serve", "demo", "ingest", "assign", "report", "export"]


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        print(f"Pertinent {__version__}")
        return

    import django
    from django.core.management import execute_from_command_line

    from annotator.common.storage import NO_DATABASE, storage_fault

    django.setup()
    if not arguments or arguments == ["help"] or arguments[0] in HELP:
        print(_usage())
        return
    try:
        if HELP.isdisjoint(arguments):
            _prepare_for(*arguments)
        execute_from_command_line(["pertinent", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if reason := str(error) if isinstance(error, InputError) else storage_fault(error):
            # Why a connection failed, such as a wrong password, is what its operator needs to know.
            sys.exit(f"{reason}\n{error}".strip() if reason == NO_DATABASE else reason)
        raise


def _our_commands() -> list[str]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "management" / "commands")])]
    return sorted(names, key=lambda name: (ORDER.index(name) if name in ORDER else len(ORDER), name))


def _usage() -> str:
    from django.conf import settings
    from django.core.management import load_command_class

    summaries = {name: load_command_class("annotator", name).help.split(". ")[0] for name in _our_commands()}
    width = max(map(len, summaries))
    return "\n".join(
        [
            "Usage: pertinent COMMAND [OPTIONS]\n",
            *(f"  {name:{width}}  {summary.rstrip('.')}" for name, summary in summaries.items()),
            "\n`pertinent COMMAND --help` lists a command's options.",
            f"The data is in {settings.DATA_DIR}; PERTINENT_DATA can name another folder.",
        ]
    )


def _prepare_for(command: str, *options: str) -> None:
    from django.conf import settings

    from annotator.server import supervising, upgrading

    if command not in (*_our_commands(), "migrate"):
        return
    # Whatever we write, a temporary file or an export included, may hold notes.
    os.umask(0o077)
    tempfile.tempdir = os.environ["SQLITE_TMPDIR"] = str(settings.FILE_UPLOAD_TEMP_DIR)
    if command == "migrate" and options:
        upgrading.back_up_before_migrating()
    elif command == "migrate":
        upgrading.prepare_database()
        sys.exit()
    elif command not in ("backup", "restore") and "--supervised" not in options:
        # A server would hold on to the memory that migrating takes.
        if command == "serve" and not upgrading.is_up_to_date() and (code := supervising.run_apart("migrate")):
            sys.exit(code)
        upgrading.prepare_database()
