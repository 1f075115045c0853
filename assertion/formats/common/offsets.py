"""Other tools count offsets in bytes or UTF-16 units, or count line ends differently. This converts them."""

import re
from bisect import bisect_left
from itertools import product
from typing import NamedTuple


class Rule(NamedTuple):
    """Each match of `pattern` counts as `width` positions; with no width, as its length in UTF-8."""

    name: str
    pattern: str
    width: int | None


OffsetUnit = tuple[Rule, ...]

CODE_POINTS: OffsetUnit = ()
UTF_16: OffsetUnit = (Rule("in UTF-16 units", "[\U00010000-\U0010ffff]", 2),)
UTF_8: OffsetUnit = (Rule("in UTF-8 bytes", "[^\0-\x7f]", None),)
LINE_ENDS = (), (Rule("with CRLF as one", "\r\n", 1),), (Rule("with each line end as two", "(?<!\r)\n", 2),)


def units(has_bom: bool) -> list[OffsetUnit]:
    """Every way to count in a text, the simplest first. `has_bom` is whether its file had a byte order mark."""
    found = [characters + ends for characters, ends in product((CODE_POINTS, UTF_16, UTF_8), LINE_ENDS)]
    if has_bom:
        found += [(Rule("with the byte order mark", r"\A", 3 if UTF_8[0] in unit else 1), *unit) for unit in found]
    return sorted(found, key=len)


def unit_name(unit: OffsetUnit) -> str:
    return " and ".join(rule.name for rule in unit) or "in characters"


class OffsetConverter:
    """Turns positions in one unit into code points."""

    def __init__(self, text: str, unit: OffsetUnit) -> None:
        self.ends: list[int] = []  # where each match of a rule ends, counted in the file's unit
        self.shifts = [0]
        odd = sorted((m.end(), rule.width, m[0]) for rule in unit for m in re.finditer(rule.pattern, text))
        for end, width, stretch in odd:
            self.shifts.append(self.shifts[-1] + (width or len(stretch.encode())) - len(stretch))
            self.ends.append(end + self.shifts[-1])

    def __call__(self, position: int) -> int:
        return position - self.shifts[bisect_left(self.ends, position + 1)]
