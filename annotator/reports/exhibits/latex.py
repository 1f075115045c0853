"""A table as LaTeX."""

import re

from django.utils.text import capfirst

from assertion.exhibits import Cell, Table
from assertion.stats import Estimate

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
        # After a line break, either would be read as the break's own option.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
)


def as_latex(table: Table) -> str:
    alignment = "l" * table.headings + "r" * (len(table.columns) - table.headings)
    body: list[str] = []
    for same, row in table.lines():
        if body and not same and table.headings > 1:
            body.append(r"\addlinespace")
        body.append(" & ".join([""] * same + [_cell(table, cell) for cell in row[same:]]) + r" \\")
    notes = [_escaped(note) for note in table.notes]
    if any(isinstance(cell, Estimate) for row in table.rows for cell in row):
        notes.append(r"In brackets: 95\% intervals.")
    notes += [
        rf"\textsuperscript{{{number}}}{_escaped(capfirst(reason))}." for reason, number in table.footnotes.items()
    ]
    title = re.sub(r"^Table \d+\. ", "", table.title)  # LaTeX numbers tables itself
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(title)}. {_escaped(table.meaning)}}}",
        rf"\label{{tab:{table.key}}}",
        r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_escaped, table.columns)) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        *([rf"\par\smallskip{{\footnotesize\raggedright {' '.join(notes)}\par}}"] if notes else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(table: Table, cell: Cell) -> str:
    if not isinstance(cell, Estimate):
        return _escaped(table.value(cell))
    value = table.value(cell).replace("-", "$-$")
    if cell.reason:
        value += rf"\textsuperscript{{{table.footnotes[cell.reason]}}}"
    if cell.value is None:
        return value
    interval = table.interval(cell).replace("-", "$-$")
    lines = [value, *([rf"\scriptsize({interval})"] if interval else []), rf"\scriptsize $n$ = {cell.n:,}"]
    return r"\begin{tabular}[t]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _escaped(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split()).translate(ESCAPES)
