"""A log that can't carry note text or a link's secret.

Any exception's message may quote a note, and a library's own message may quote an address. So the log gives an
error's type and traceback, and leaves out its message.
"""

import logging
import os
import sys
import threading
import time
import traceback
from types import TracebackType

from annotator.common.storage import causes

logger = logging.getLogger(__name__)


class DiscreetFormatter(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%SZ')} {record.levelname} {record.name}: {_gist(record)}"]
        for error in reversed(list(causes(record.exc_info[1] if record.exc_info else None))):
            lines += [frame.rstrip() for frame in traceback.format_tb(error.__traceback__)]
            lines.append(f"{type(error).__module__}.{type(error).__qualname__} {_code(error)}".rstrip())
        return "\n".join(lines)


def _gist(record: logging.LogRecord) -> str:
    if record.name.startswith("annotator.") and isinstance(record.args, tuple):
        return str(record.msg) % tuple(value if isinstance(value, int | float) else "…" for value in record.args)
    if record.name == "django.security.DisallowedHost":
        return "A request named a host that isn't ours. PERTINENT_PUBLIC_URL sets the public address."
    if status := getattr(record, "status_code", None):
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        return f"{status} at /{match.route}" if match else f"{status} before any page was reached"
    return f"reported from {record.pathname}, line {record.lineno}"


def _code(error: BaseException) -> str:
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno)
    return str(getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or "")


def log_uncaught() -> None:
    """Log uncaught exceptions and warnings through the formatter. Python would print their messages."""

    def report(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        logger.critical("An error was not handled", exc_info=error)

    logging.captureWarnings(True)
    sys.excepthook = report
    threading.excepthook = lambda event: report(event.exc_type, event.exc_value, event.exc_traceback)
    sys.unraisablehook = lambda event: report(event.exc_type, event.exc_value, event.exc_traceback)
