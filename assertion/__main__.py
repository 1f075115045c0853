"""Label, convert and score clinical notes in files, with no database."""

import argparse
import io
import os
import signal
import sys
from importlib import import_module

from assertion.errors import FaultListError, InputError, printable
from assertion.version import __version__

COMMANDS = {
    "label": "find mentions and label them",
    "convert": "turn one file format into another",
    "preview": "show how a file would be read",
    "score": "score predicted labels against a gold standard",
    "agree": "measure agreement between raters",
    "train": "train a model on a gold standard",
}


def main(argv: list[str] | None = None) -> int:
    """Run a subcommand, and return the exit code."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="python -m assertion", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=purpose)
        if argv[:1] == [name]:  # only this one is imported, so that labelling never waits for SciPy
            command = import_module(f"assertion.cli.{name}")
            subparser.description = command.__doc__
            command.add_arguments(subparser)
    args = parser.parse_args(argv)
    try:
        command.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        # It may quote a file, whose line breaks and escape codes must not reach the terminal.
        lines = str(error).split("\n") if isinstance(error, FaultListError) else [str(error)]
        print("error:", "\n".join(map(printable, lines)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    # When stopped, or when the terminal closes, unwind as on Ctrl-C, so that unfinished output is removed.
    for stop in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):  # Windows has no SIGHUP
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show every name
    sys.exit(main())
