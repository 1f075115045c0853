import csv
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import docx
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.reports.exhibits import Chart, Count, Point, Remark, Table
from annotator.reports.exhibits.files import as_csv
from annotator.reports.exhibits.latex import as_latex
from annotator.reports.exhibits.pages import present
from annotator.reports.exhibits.svg import as_png, as_svg, ticks
from annotator.reports.exhibits.word import as_word
from assertion.exhibits import as_json, as_text
from assertion.stats import Estimate

HOSTILE = r"=1+1 <b>50% & \input{x}_β"
TABLE = Table(
    "scores",
    "Scores",
    "What they mean.",
    ["Term", "PPV", "Errors"],
    [[HOSTILE, Estimate(0.5, 0.25, 0.75, 1200), Count(1234, {"cell": "fp"})], ["b", Estimate.undefined("none"), 0]],
    percent=True,
)


def test_csv_spreads_an_estimate_over_columns_and_runs_no_formula():
    assert list(csv.reader(io.StringIO(as_csv(TABLE).decode("utf-8-sig")))) == [
        ["Term", "PPV", "PPV low", "PPV high", "PPV n", "PPV note", "Errors"],
        [f"'{HOSTILE}", "50.0", "25.0", "75.0", "1200", "", "1234"],
        ["b", "", "", "", "0", "none", "0"],
    ]


def test_latex_escapes_text_and_explains_an_undefined_value():
    latex = as_latex(TABLE, "scores")
    assert r"=1+1 \textless{}b\textgreater{}50\% \&\\\textbackslash{}input\{x\}\_$\beta$\end" in latex
    assert r"& 50.00 (25.00–75.00) & 1,234 & 1,200 \\" in latex
    assert r"b & undefined\textsuperscript{1} & 0 &  \\" in latex
    assert r"\textsuperscript{1}None." in latex


def test_advice_stays_on_the_screen():
    table = replace(TABLE, title="Table 3. Scores", advice="Go and talk.")
    assert r"\caption{Scores. What they mean.}" in as_latex(table, "scores")
    assert ("talk" in as_latex(table, "scores"), "talk" in as_text(table)) == (False, False)


def test_a_large_table_is_cut_into_pieces_that_hold_each_figure_once():
    values = [[Estimate((row * 9 + column) / 1000, 0.0, 1.0, 5) for column in range(9)] for row in range(40)]
    table = Table("wide", "Wide", "", ["Row", *"abcdefghi"], [[f"row {n}", *row] for n, row in enumerate(values)])
    expected = [f"{number / 1000:.3f}" for number in range(360)]
    latex = as_latex(table, "wide")
    assert sorted(re.findall(r"\}(0\.\d+)\\\\", latex)) == expected
    assert (latex.count(r"\label"), latex.count("continued")) == (1, latex.count(r"\begin{table}") - 1)
    assert max(line.count(" & ") for line in latex.splitlines()) <= 5
    pieces = docx.Document(io.BytesIO(as_word("", "", [("", [table])]))).tables
    cells = [cell.text for piece in pieces for row in piece.rows for cell in row.cells]
    assert (len(pieces), sorted(text.split()[0] for text in cells if "\n" in text)) == (2, expected)


def test_a_wide_table_of_few_rows_is_turned_so_that_it_stays_whole():
    rows = [[name, "weighted", *[Estimate(0.5, 0.25, 0.75, 8)] * 9] for name in ("gout", "mumps")]
    latex = as_latex(Table("wide", "Wide", "", ["Concept", "Gold", *"abcdefghi"], rows, headings=2), "wide")
    assert (latex.count(r"\toprule"), " & gout, weighted & mumps, weighted" in latex) == (1, True)
    assert r"i & 0.500 (0.250–0.750) & 0.500 (0.250–0.750) \\" + "\nn & 8 & 8" in latex


def test_word_numbers_its_tables_and_keeps_text_as_text():
    exhibits = [Remark("methods", "Methods", "We\x01did.\n\nThen more."), TABLE, replace(TABLE, advice="Talk.")]
    document = docx.Document(io.BytesIO(as_word("Trial", "Of today.", [("", exhibits)])))
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts[:6] == ["Trial", "Of today.", "Methods", "We did.", "Then more.", "Table 1. Scores. What they mean."]
    assert texts[7] == "Table 2. Scores. What they mean."
    assert [cell.text for cell in document.tables[0].rows[1].cells] == [
        HOSTILE,
        "50.00 (25.00–75.00)",
        "1,234",
        "1,200",
    ]


def test_n_is_said_once_for_a_row_or_a_column():
    def shown(*rows):
        cells = [["a", *(Estimate(0.5, 0.1, 0.9, n) for n in row[:2]), *row[2:]] for row in rows]
        table = Table("key", "", "", ["Row", "One", "Two", "Mentions"], cells).with_sizes()
        return table.columns[-1], table.rows[-1][-1], table.rows[-1][:3] == ["n", 7, 8]

    assert shown((7, 7, 0), (8, 8, 0)) == ("n", 8, False)
    assert shown((7, 7, 7), (8, 8, Count(8, {}))) == ("Mentions", Count(8, {}), False)
    assert shown((7, 8, 0), (7, 8, 0)) == ("Mentions", None, True)
    assert shown((7, 8, 0), (8, 9, 0)) == ("Mentions", 0, False)


def test_n_is_in_each_cell_where_it_differs_and_no_count_gives_it():
    rows = [[name, *(Estimate(0.5, 0.1, 0.9, n) for n in sizes)] for name, sizes in [("a", (7, 8)), ("b", (9, 10))]]
    table = Table("key", "", "", ["Row", "One", "Two"], rows)
    word = docx.Document(io.BytesIO(as_word("", "", [("", [table])]))).element.xml
    for written in word, as_latex(table, "key"), as_text(table), present(table)["body"]:
        assert re.findall(r"n = (\d+)", written) == ["7", "8", "9", "10"]
    assert "n = " not in as_text(replace(table, columns=[*table.columns, "TP"], rows=[[*row, 3] for row in rows]))


def test_a_chart_as_png_has_its_words():
    first, second = (as_png(Chart("key", "", "", "F1", [Point("", label, Estimate(1, 0, 1, 9))])) for label in "öβ")
    assert (first[1:4], first != second) == (b"PNG", True)


def test_html_escapes_text_and_links_only_counts_that_have_mentions():
    body = present(TABLE, count_url=lambda query: f"/?cell={query['cell']}&x")["body"]
    assert ("<b>50% " in body, body.count("<a ")) == (False, 1)
    assert '<a href="/?cell=fp&amp;x">1,234</a>' in body


def test_text_and_json_hold_the_same_numbers():
    assert [line.split()[-3:] for line in as_text(TABLE).splitlines()[5:7]] == [
        ["50.00", "1,234", "1,200"],
        ["25.00", "to", "75.00"],
    ]
    estimate, count = as_json(TABLE)["rows"][0][1:]
    assert (estimate, count["count"]) == ({"value": 0.5, "low": 0.25, "high": 0.75, "n": 1200}, 1234)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-2, 2), min_size=3, max_size=3).map(sorted), st.text(), st.booleans(), st.booleans())
def test_a_chart_is_well_formed_and_draws_each_value_to_scale(ends, label, differences, narrow):
    low, value, high = ends
    points = [Point(label, label, Estimate(value, low, high, 9)), Point("", "b", Estimate.undefined("none"))]
    chart = Chart("key", label, "", "F1", points, differences)
    first, *_, last = ticks(chart)
    svg = ElementTree.fromstring(as_svg(chart, narrow=narrow))
    (circle,) = svg.findall("{*}circle")
    left, *_, right = (float(line.get("d")[1:].split()[0]) for line in svg.findall("{*}path") if not line.get("fill"))
    assert first - 1e-6 <= low <= high <= last + 1e-6
    assert abs((float(circle.get("cx")) - left) / (right - left) - (value - first) / (last - first)) < 0.001
