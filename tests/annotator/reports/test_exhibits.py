import csv
import io
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.reports.exhibits import Chart, Count, Point, Table
from annotator.reports.exhibits.files import as_csv
from annotator.reports.exhibits.latex import as_latex
from annotator.reports.exhibits.pages import present
from annotator.reports.exhibits.svg import LEFT, RIGHT, as_svg, ticks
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
    latex = as_latex(TABLE)
    assert r"=1+1 \textless{}b\textgreater{}50\% \& \textbackslash{}input\{x\}\_$\beta$ &" in latex
    assert r"50.00\\\scriptsize(25.00 to 75.00)\\\scriptsize $n$ = 1,200" in latex
    assert r"b & undefined\textsuperscript{1} & 0 \\" in latex
    assert r"\textsuperscript{1}None." in latex


def test_html_escapes_text_and_links_only_counts_that_have_mentions():
    body = present(TABLE, count_url=lambda query: f"/?cell={query['cell']}&x")["body"]
    assert ("<b>50% " in body, body.count("<a ")) == (False, 1)
    assert '<a href="/?cell=fp&amp;x">1,234</a>' in body


def test_text_and_json_hold_the_same_numbers():
    assert [line.split()[-3:] for line in as_text(TABLE).splitlines()[5:7]] == [
        ["50.00", "n=1,200", "1,234"],
        ["25.00", "to", "75.00"],
    ]
    estimate, count = as_json(TABLE)["rows"][0][1:]
    assert (estimate, count["count"]) == ({"value": 0.5, "low": 0.25, "high": 0.75, "n": 1200}, 1234)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-2, 2), min_size=3, max_size=3).map(sorted), st.text(), st.booleans())
def test_a_chart_is_well_formed_and_draws_each_value_to_scale(ends, label, differences):
    low, value, high = ends
    points = [Point(label, label, Estimate(value, low, high, 9)), Point("", "b", Estimate.undefined("none"))]
    chart = Chart("key", label, "", "F1", points, differences)
    first, *_, last = ticks(chart)
    (circle,) = ElementTree.fromstring(as_svg(chart)).findall("{*}circle")
    assert first - 1e-6 <= low <= high <= last + 1e-6
    assert abs((float(circle.get("cx")) - LEFT) / (RIGHT - LEFT) - (value - first) / (last - first)) < 0.001
