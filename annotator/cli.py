"""The `pertinent` command."""

import io
import os
import pkgutil
import sys
from pathlib import Path

from annotator.server.data_folder import keep_sqlite_inside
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
    _allow_unicode_output()
    keep_sqlite_inside()

    # Imported late: `keep_sqlite_inside` must run before sqlite3 is imported, and `django.setup` before any model is.
    import django
    from django.core.management import execute_from_command_line

    django.setup()
    from annotator.common.storage import NO_DATABASE, storage_fault
    from annotator.server.starting import prepare_for

    if not arguments or arguments == ["help"] or arguments[0] in HELP:
        print(_usage())
        return
    try:
        if HELP.isdisjoint(arguments) and arguments[0] in (*_our_commands(), "migrate"):
            prepare_for(*arguments)
        execute_from_command_line(["pertinent", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if reason := str(error) if isinstance(error, InputError) else storage_fault(error):
            sys.unraisablehook = lambda _: None  # a library's half-written file would fail again as it is discarded
            # Why a connection failed, such as a wrong password, is what its operator needs to know.
            sys.exit(f"{reason}\n{error}".strip() if reason == NO_DATABASE else reason)
        raise


def _allow_unicode_output() -> None:
    """Avoid encoding errors: Windows pipes and files, and some terminals, default to a narrow character set."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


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
