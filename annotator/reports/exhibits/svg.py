"""A chart as SVG or PNG. The SVG is styled by attributes, so it passes a strict CSP and needs no style sheet."""

import math
import re
from html import escape
from importlib.resources import files
from textwrap import shorten, wrap

from django.utils.safestring import SafeString
from django.utils.text import Truncator
from resvg_py import svg_to_bytes

from assertion.exhibits import Chart
from assertion.stats import Estimate

# Sizes are in pixels.
WIDE, NARROW = 780, 330
PNG_WIDTH = 3900  # 600 dots an inch across a page's text
FIGURES = 240  # the width of a row's value, interval and n, at the right edge
ROW, GAP, INDENT, LETTER = 24, 8, 12, 8
ACCENT, GRID = "#0f6674", "#d5d9d6"
LONGEST_LABEL = 32  # characters
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
BOLD, ITALIC, END, MIDDLE = 'font-weight="bold"', 'font-style="italic"', 'text-anchor="end"', 'text-anchor="middle"'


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


def as_svg(chart: Chart, *, narrow: bool = False) -> SafeString:
    """The `narrow` layout is for phones. It draws each interval under its label and figures, and not between them."""
    marks, width = ticks(chart), NARROW if narrow else WIDE
    labels = [Truncator(point.label).chars(LONGEST_LABEL) for point in chart.points]
    left = 2 * INDENT + (0 if narrow else LETTER * max([12, *map(len, labels)]))
    right = width - (2 * INDENT if narrow else FIGURES)

    def place(value: float) -> float:
        return round(left + (value - marks[0]) / (marks[-1] - marks[0]) * (right - left), 1)

    parts = [_text(width - 174, 16, "95% CI", ITALIC), _text(width, 16, "n", f"{END} {ITALIC}")]
    y, group, plotted = 12, "", list[int]()  # y is the middle of the last line; plotted, that of each interval's line
    for point, label in zip(chart.points, labels, strict=True):
        if point.group != group:
            y, group = y + GAP * bool(plotted), point.group
            for line in wrap(group, width // (LETTER + 1)):
                parts.append(_text(0, (y := y + ROW) + 4, line, BOLD))
        indent = INDENT * (bool(group) + point.secondary)
        parts.append(_text(indent, (y := y + ROW) + 4, label))
        if narrow and indent + LETTER * len(label) > width - FIGURES + 2 * INDENT:
            y += ROW - GAP
        parts += _figures(point.estimate, width, y + 4)
        y += (ROW - GAP) * narrow
        estimate = point.estimate
        if estimate.value is None:
            why = shorten(str(estimate.reason), (right - left) // (LETTER - 2), placeholder="…")
            parts.append(_text(left + 4, y + 4, why, f'{ITALIC} font-size="12"'))
        else:
            ends = [place(end) for end in (estimate.low, estimate.high) if end is not None]
            parts += _marker(place(estimate.value), ends, y, hollow=point.secondary)
        plotted.append(y)

    axis, reach = [_text((left + right) / 2, y + 52, chart.axis, MIDDLE)], GAP if narrow else ROW // 2
    for mark in marks:
        strokes = "".join(f"M{place(mark)} {each - reach}v{2 * reach}" for each in plotted)
        style = 'stroke="currentColor"' if chart.differences and not mark else f'class="gridline" stroke="{GRID}"'
        axis += [f'<path {style} d="{strokes}"/>', _text(place(mark), y + 32, f"{mark:g}", MIDDLE)]
    height = y + 60
    return SafeString(
        f'<svg xmlns="http://www.w3.org/2000/svg" class="chart {"narrow" if narrow else "wide"}" role="img" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="14" fill="currentColor"><title>{_escaped(chart.title)}</title>{"".join(axis + parts)}</svg>'
    )


def as_png(chart: Chart) -> bytes:
    """For Word and journals. It uses a font from a package, since a server may have none installed."""
    fonts = str(files("font_source_sans_pro") / "files")
    style = "svg { font-family: 'Source Sans Pro'; font-size: 15px }"
    return svg_to_bytes(as_svg(chart), background="white", width=PNG_WIDTH, style_sheet=style, font_dirs=[fonts])


def _figures(estimate: Estimate, width: int, y: int) -> list[str]:
    if estimate.value is None:
        return [_text(width - 174, y, "undefined", ITALIC)]
    value, _, interval = str(estimate).replace("-", "−").partition(" ")
    size = f"{estimate.n:,}"
    return [_text(width - 180, y, value, f"{END} {BOLD}"), _text(width - 174, y, interval), _text(width, y, size, END)]


def _marker(x: float, ends: list[float], y: int, *, hollow: bool) -> list[str]:
    """A dot for the value, and whiskers to the `ends` of its interval if it has one."""
    kind, fill = ("hollow", "#fff") if hollow else ("solid", ACCENT)
    stroke = f'stroke="{ACCENT}" stroke-width="1.5"'
    whiskers = [f'<path class="interval" d="M{x} {y}H{end}m0 -4v8" {stroke} fill="none"/>' for end in ends]
    return [*whiskers, f'<circle class="{kind}" cx="{x}" cy="{y}" r="4" fill="{fill}" {stroke}/>']


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{_escaped(words)}</text>'


def _escaped(words: str) -> str:
    return escape(NOT_XML.sub(" ", words))
