"""A table or a passage as LaTeX. Nothing is scaled: a table too large for the page is cut into pieces."""

from collections.abc import Iterator

from annotator.reports.exhibits import paper
from annotator.reports.exhibits.paper import Grid, GridCell
from assertion.exhibits import Remark, Table

WIDTH, HEIGHT = 82, 32  # the characters and lines of a table that fit the article class's page
# The Greek letters of clinical terms, which pdfLaTeX does not take as text.
GREEK = dict(zip("αβγδεκλμ", ["alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda", "mu"], strict=True))
ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # Straight after \\, LaTeX would read [ or * as an option of the line break.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
)


def remark_latex(remark: Remark) -> str:
    paragraphs = map(_escaped, remark.meaning.split("\n\n"))
    return "\n\n".join([rf"\section{{{_escaped(remark.title)}}}", *paragraphs]) + "\n"


def as_latex(table: Table, label: str) -> str:
    table = paper.fitted(table, WIDTH)
    floats: list[list[Grid]] = [[]]
    for grid in (part for piece in paper.pieces(table, WIDTH) for part in _page_long(piece)):
        if floats[-1] and sum(map(_height, [*floats[-1], grid])) > HEIGHT:
            floats.append([])
        floats[-1].append(grid)
    notes = " ".join(_raised(mark) + _escaped(note) for mark, note in paper.notes(table))
    lines = [r"% Needs \usepackage{booktabs}"]
    for grids in floats:
        lines.append(r"\begin{table}[htbp]")
        if grids is floats[0]:
            lines += [rf"\caption{{{_escaped(paper.caption(table))}}}", rf"\label{{tab:{label}}}"]
        else:
            lines.append(rf"\centerline{{\tablename~\ref{{tab:{label}}}, continued}}")
        lines.append(r"\centering\small\setlength{\tabcolsep}{4pt}")
        lines += [line for grid in grids for line in _tabular(grid, table.headings)]
        if notes and grids is floats[-1]:
            lines.append(rf"\par\smallskip{{\footnotesize\raggedright {notes}\par}}")
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _height(grid: Grid) -> int:
    return sum(max(entry.height for entry in row) for row in grid)


def _page_long(grid: Grid) -> Iterator[Grid]:
    part = grid[:1]
    for row in grid[1:]:
        if _height([*part, row]) > HEIGHT:
            yield part
            part = grid[:1]
        part.append(row)
    yield part


def _tabular(grid: Grid, headings: int) -> list[str]:
    sides = "l" * headings + "r" * (len(grid[0]) - headings)
    names, *rows = (" & ".join(map(_cell, row, sides)) + r" \\" for row in paper.without_repeats(grid, headings))
    gap = "\n\\addlinespace[3pt]\n" if _height(grid[1:]) > len(rows) else "\n"
    body = [r"\toprule", names, r"\midrule", gap.join(rows), r"\bottomrule"]
    return [rf"\par\medskip\begin{{tabular}}{{@{{}}{sides}@{{}}}}", *body, r"\end{tabular}"]


def _cell(entry: GridCell, side: str) -> str:
    text = r"\\".join(map(_escaped, entry.lines)) + _raised(entry.mark)
    text = r"\\".join([text, *map(_escaped, entry.below)])
    return text if entry.height == 1 else rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _raised(mark: str) -> str:
    return mark and rf"\textsuperscript{{{mark}}}"


def _escaped(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split()).translate(ESCAPES)
