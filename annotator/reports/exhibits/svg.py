"""A chart as SVG. It uses attributes alone, so it passes a strict CSP and looks the same saved as a file."""

import math
import re
from html import escape
from textwrap import shorten

from django.utils.safestring import SafeString

from assertion.exhibits import Chart, Point

WIDTH, LEFT, RIGHT = 880, 250, 630  # the plot lies between LEFT and RIGHT
ROW, GAP = 24, 8
ACCENT, GRID = "#0f6674", "#d5d9d6"
LONGEST_LABEL = 32
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def ticks(chart: Chart) -> list[float]:
    """Round numbers that span every interval."""
    estimates = [point.estimate for point in chart.points]
    ends = [end for each in estimates for end in (each.low, each.value, each.high) if end is not None]
    anchor = 0.0 if chart.differences else 1.0
    low, high = min([*ends, anchor - 0.05]), max([*ends, anchor])
    rough = (high - low) / 6
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    return [round(index * step, 9) for index in range(first, last + 1)]


def as_svg(chart: Chart) -> SafeString:
    marks = ticks(chart)
    body, y, group = list[str](), GAP, ""
    for point in chart.points:
        if point.group != group:
            y += ROW + (GAP if body else 0)
            body.append(_text(0, y - 6, point.group, 'font-weight="bold"'))
            group = point.group
        y += ROW
        body += _row(chart, point, y - ROW // 2, marks)
    y += GAP

    frame = [_text(WIDTH, y + 16, "n", 'text-anchor="end" font-style="italic"')]
    for mark in marks:
        x, stroke = _place(mark, marks), "currentColor" if chart.differences and not mark else GRID
        kind = ' class="gridline"' if stroke == GRID else ""
        frame.append(f'<path{kind} d="M{x} {GAP}V{y}" stroke="{stroke}"/>')
        frame.append(_text(x, y + 16, f"{mark:g}", 'text-anchor="middle"'))
    frame.append(_text((LEFT + RIGHT) / 2, y + 36, f"{chart.axis}, with 95% interval", 'text-anchor="middle"'))
    height = y + 44
    return SafeString(
        f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" role="img" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="14" '
        f'fill="currentColor"><title>{_escaped(chart.title)}</title>{"".join(frame + body)}</svg>'
    )


def _row(chart: Chart, point: Point, y: int, marks: list[float]) -> list[str]:
    estimate = point.estimate
    label = point.label if len(point.label) <= LONGEST_LABEL else point.label[: LONGEST_LABEL - 1] + "…"
    parts = [_text(24 if point.secondary else 12, y + 4, label)]
    if estimate.value is None:
        why = shorten(f"undefined: {estimate.reason}", 76, placeholder="…")
        return [*parts, _text(LEFT + 6, y + 4, why, 'font-style="italic"')]
    if estimate.low is not None and estimate.high is not None:
        low, high = _place(estimate.low, marks), _place(estimate.high, marks)
        whiskers = f"M{low} {y - 4}v8m0 -4H{high}m0 -4v8"
        parts.append(f'<path class="interval" d="{whiskers}" stroke="{ACCENT}" stroke-width="1.5" fill="none"/>')
    kind, fill = ("hollow", "#fff") if point.secondary else ("solid", ACCENT)
    centre = f'cx="{_place(estimate.value, marks)}" cy="{y}"'
    parts.append(f'<circle class="{kind}" {centre} r="4" fill="{fill}" stroke="{ACCENT}" stroke-width="1.5"/>')
    value, _, interval = str(estimate).partition(" ")
    figures = (
        _text(RIGHT + 60, y + 4, value, 'text-anchor="end" font-weight="bold"'),
        _text(RIGHT + 66, y + 4, interval),
    )
    return [*parts, *figures, _text(WIDTH, y + 4, f"{estimate.n:,}", 'text-anchor="end"')]


def _place(value: float, marks: list[float]) -> float:
    return round(LEFT + (value - marks[0]) / (marks[-1] - marks[0]) * (RIGHT - LEFT), 1)


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{_escaped(words)}</text>'


def _escaped(words: str) -> str:
    return escape(NOT_XML.sub(" ", words))
