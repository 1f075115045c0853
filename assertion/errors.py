"""The exception that reports a fault in what a user gave us."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place, and is fit to show to the user.

    It may quote a few words of a note, so it is never written to a log.
    """

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.cause}" if place else self.cause


class FaultListError(InputError):
    """Several faults. Its message has a line for each."""


def printable(line: str) -> str:
    """Without the line breaks and escape codes that a quoted file may hold."""
    return "".join(each if each.isprintable() else " " for each in line)
