"""Other tools count positions in other units. The words that a file quotes tell which."""

import re
from bisect import bisect_left
from typing import NamedTuple


class OffsetUnit(NamedTuple):
    """A way to count: what matches `pattern` takes `width` places, or with none its length in UTF-8."""

    name: str
    pattern: str | None = None
    width: int | None = None


CODE_POINTS = OffsetUnit("characters")
UTF_16 = OffsetUnit("UTF-16 units", "[\U00010000-\U0010ffff]", 2)
UTF_8 = OffsetUnit("UTF-8 bytes", "[^\0-\x7f]")
UNITS = (
    CODE_POINTS,
    UTF_16,
    OffsetUnit("characters, with CRLF as one", "\r\n", 1),
    OffsetUnit("characters, with each line end as two", "(?<!\r)\n", 2),
    OffsetUnit("characters, with the byte order mark", r"\A", 1),
    UTF_8,
)


class OffsetConverter:
    """Turns positions in one unit into code points."""

    def __init__(self, text: str, unit: OffsetUnit) -> None:
        self.ends: list[int] = []  # of each odd stretch, in the unit
        self.shifts = [0]
        for match in re.finditer(unit.pattern, text) if unit.pattern else ():
            self.shifts.append(self.shifts[-1] + (unit.width or len(match[0].encode())) - len(match[0]))
            self.ends.append(match.end() + self.shifts[-1])

    def __call__(self, position: int) -> int:
        return position - self.shifts[bisect_left(self.ends, position + 1)]
