"""A workbook's cell as it shows on screen, as far as that loses none of its digits."""

import datetime
import re
from typing import Any

from openpyxl.utils.escape import unescape

EXACT_DIGITS = 15  # Excel turns any further ones into zeros
DECIMALS = re.compile(r"(0+)\.(0+)")
PART = re.compile(r'"([^"]*)"|\\(.)|([0#])|([-() /:+])|\[[^\]]*\]|_.|(.)')  # text, digit, sign, or something else


def cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        # An emoji may be escaped as two halves, which UTF-16 joins.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in value else value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) not in (int, float):
        return str(value)
    if abs(value) >= 10**EXACT_DIGITS and (isinstance(value, float) or value % 10 == 0):
        # in this form, an id that Excel has rounded is recognised later and refused
        return f"{value:.{EXACT_DIGITS - 1}E}"
    if decimals := DECIMALS.fullmatch(cell.number_format):  # a code such as 250.00 or 038.9
        shown = f"{value:0{len(decimals[0])}.{len(decimals[2])}f}"
        return shown if float(shown) == value else str(value)
    return _masked(int(value), cell.number_format) if value == int(value) else str(value)


def _masked(number: int, format: str) -> str:
    """An id such as 007 or 001-23-4567 is often a number in a format such as 000 or 000-00-0000."""
    digits = list(str(number))
    parts = [] if format == "General" or number < 0 else PART.findall(format)
    places = [index for index, part in enumerate(parts) if part[2]]
    if not places or any(part[4] for part in parts):
        return str(number)
    shown = [quoted or escaped or sign for quoted, escaped, _, sign, _ in parts]
    for index in reversed(places):
        shown[index] = digits.pop() if digits else parts[index][2].strip("#")
    shown[places[0]] = "".join(digits) + shown[places[0]]
    return "".join(shown)
