"""How well the raters agree with each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from annotator.reports.exhibits import Cell, Chart, Exhibit, Point, Remark, Table
from annotator.reports.reporting import Report
from annotator.reports.tabs.common import COEFFICIENT_MEANINGS, COEFFICIENTS, MOST_PAIRS, NO_OVERLAP, choice_name, rated
from annotator.studies.access import Right
from assertion.schema import CODE
from assertion.stats import Estimate

TALK = "A pair far below the rest should talk."


def exhibits(report: Report) -> Iterator[Exhibit]:
    chosen = any(each.agreement.n for each in report.ratings.choices.values())
    if report.ratings.agreement(report.attribute).n:
        yield from of_attribute(report)
    elif not chosen:
        yield NO_OVERLAP
    if chosen:
        yield from _led(report, choices_table(report))
    if report.ratings.marking.any():
        yield spans_table(report)


def of_attribute(report: Report) -> Iterator[Exhibit]:
    yield from _led(report, coefficients_table(report))
    yield matrix_table(report)
    yield confusion_table(report)
    if len((course := course_chart(report)).points) > 1:
        yield course
    else:
        meaning = "These items were all finished in one period, so there is no trend yet."
        yield Remark("one-period", course.title, meaning, folded=True)
    if report.quoting and report.ratings.agreement(report.attribute).disputed:
        yield terms_table(report)


def _led(report: Report, table: Table) -> Iterator[Table]:
    """The table with only the leading coefficient, and then the full table, folded."""
    others = [name for name in COEFFICIENTS if name not in ("observed", report.ratings.leading)]
    kept = [index for index, column in enumerate(table.columns) if column not in map(COEFFICIENTS.get, others)]
    yield replace(
        table,
        key=f"leading-{table.key}",
        columns=[table.columns[index] for index in kept],
        rows=[[row[index] for index in kept] for row in table.rows],
        notes=[note for note in table.notes if note not in map(COEFFICIENT_MEANINGS.get, others)],
    )
    yield replace(table, title=f"{table.title}, by every coefficient", folded=True)


def _subject(report: Report) -> str:
    return report.attribute if report.label is None else f"“{report.options.label}” against the rest"


def _coefficients(report: Report) -> list[str]:
    return list(dict.fromkeys([report.ratings.leading, "observed", *COEFFICIENTS]))


def coefficients_table(report: Report) -> Table:
    raters = report.ratings.agreement(report.attribute)
    names = _coefficients(report)
    rows: list[list[Cell]] = [
        [label, *(raters.coefficient(name, code) for name in names)]
        for code, label in [(None, "All labels"), *enumerate(report.values)]
    ]
    return Table(
        f"agreement-{report.attribute}",
        f"Agreement on {report.attribute}",
        "Over all its labels, and for each label against the rest.",
        ["Label", *(COEFFICIENTS[name] for name in names)],
        rows,
        notes=[COEFFICIENT_MEANINGS[name] for name in names],
    )


def choice_rows(report: Report, coefficients: Sequence[str]) -> list[list[Cell]]:
    """For each question, and for the concepts: its name, these coefficients, n, and how many were disagreed on."""
    return [
        [
            choice_name(name),
            *map(raters.coefficient, coefficients),
            rated(report, raters.n, choice=name),
            rated(report, raters.disputed, choice=name, cell="disputed"),
        ]
        for name, (raters, _) in report.ratings.choices.items()
    ]


def choice_notes(report: Report) -> list[str]:
    choices = report.ratings.choices
    notes = [
        f"{each.name}: “{each.text}” Counted in items." for each in report.schema.questions if each.name in choices
    ]
    return notes + ["concept: which concept a mention names, or that it names none and was rejected."] * (
        CODE in choices
    )


def choices_table(report: Report) -> Table:
    names, choices = _coefficients(report), report.ratings.choices.keys()
    subjects = ["concepts"] * (CODE in choices) + ["questions"] * bool(choices - {CODE})
    return Table(
        "agreement-choices",
        f"Agreement on {' and '.join(subjects)}",
        "Where two or more raters chose, each before seeing anyone else's answer.",
        ["Choice", *(COEFFICIENTS[name] for name in names), "Compared", "Disagreed on"],
        choice_rows(report, names),
        notes=[*(COEFFICIENT_MEANINGS[name] for name in names), *choice_notes(report)],
    )


def matrix_table(report: Report) -> Table:
    ratings = report.ratings
    kappas = ratings.agreement(report.attribute).pairs(report.label)
    paired = {rater for pair in kappas for rater in pair}
    raters = sorted(paired, key=lambda rater: ratings.names[rater].lower())
    unshared = Estimate.undefined("these two share no mention")
    cells = {pair: kappas.get((min(pair), max(pair)), unshared) for pair in combinations(raters, 2)}
    rows: list[list[Cell]] = [
        [ratings.names[row], *(cells.get((column, row)) for column in raters[:-1])] for row in raters[1:]
    ]
    return Table(
        f"kappa-matrix-{report.attribute}",
        f"Cohen's kappa for each pair: {_subject(report)}",
        "Each cell compares two raters on the mentions that both labelled.",
        ["Rater", *(ratings.names[rater] for rater in raters[:-1])],
        rows,
        advice=TALK,
    )


def confusion_table(report: Report) -> Table:
    ratings, values = report.ratings, report.values
    raters = ratings.agreement(report.attribute)
    pairs = raters.pair_confusions()
    rows: list[list[Cell]] = []
    # Adjudicators get no rows for named pairs, whose sentences would show which rater said what.
    named = len(pairs) <= MOST_PAIRS and (report.access.can[Right.MANAGE] or not report.access.can[Right.READ])
    if together := len(pairs) > 1 or not named:
        for row, first in enumerate(values):
            confused = (ratings.confused(report.attribute, row, column) for column in range(row, len(values)))
            sizes = [len(ratings.once(report.attribute, each)) for each in confused]
            cells = [rated(report, n, first=first, second=v) for v, n in zip(values[row:], sizes, strict=True)]
            rows.append(["All pairs", first, *[None] * row, *cells])
    for (one, other), table in pairs.items() if named else ():
        name = f"{ratings.names[one]} (rows), {ratings.names[other]} (columns)"
        for first, line in zip(values, table.tolist(), strict=True):
            query = {"first": first, "one": str(one), "another": str(other)}
            rows.append(
                [name, first, *(rated(report, n, second=v, **query) for v, n in zip(values, line, strict=True))]
            )
    return Table(
        f"rater-confusion-{report.attribute}",
        f"Which labels of {report.attribute} get confused",
        "How many mentions one rater gave the row's label, and another the column's. Agreement lies on the diagonal.",
        ["Raters", "Label", *values],
        rows,
        headings=2,
        notes=["Over all pairs, a mention with three or more raters may be counted in several cells."] * together,
        folded=True,
    )


def course_chart(report: Report) -> Chart:
    ratings = report.ratings
    periods = ratings.periods()
    parts = ratings.agreement(report.attribute).by(periods.codes)
    return Chart(
        f"over-time-{report.attribute}",
        f"Agreement over time: {_subject(report)}",
        "By when the last of an item's raters finished it (UTC).",
        COEFFICIENTS[ratings.leading],
        [
            Point("", periods.names[code], part.coefficient(ratings.leading, report.label))
            for code, part in parts.items()
        ],
        advice="A fall may mean that they are drifting apart.",
        folded=True,
    )


def terms_table(report: Report) -> Table:
    terms = report.rated_facet("term")
    ranked = report.ratings.agreement(report.attribute).most_disputed(terms.codes, top=10)
    rows: list[list[Cell]] = [
        [
            terms.names[code],
            rated(report, part.n, **terms.query("term", code)),
            rated(report, part.disputed, cell="disputed", **terms.query("term", code)),
            part.coefficient("observed"),
        ]
        for code, part in ranked.items()
    ]
    return Table(
        f"disputed-terms-{report.attribute}",
        f"Terms whose {report.attribute} is most disagreed on",
        "The terms with the most mentions that raters labelled differently.",
        ["Term", "Mentions", "Disagreed on", "Observed agreement"],
        rows,
        advice="The guidelines may need a line about these.",
        folded=True,
    )


def spans_table(report: Report) -> Table:
    ratings = report.ratings
    spans = ratings.compared.finding(ratings.marking)
    exact, overlapping = spans.pairs(), spans.pairs(overlapping=True)
    rows: list[list[Cell]] = [["All pairs", spans.f1(), spans.f1(overlapping=True)]]
    if 1 < len(exact) <= MOST_PAIRS:
        named = {" and ".join(sorted(ratings.names[rater] for rater in pair)): pair for pair in exact}
        rows += [[name, exact[pair], overlapping[pair]] for name, pair in sorted(named.items())]
    return Table(
        "span-agreement",
        "Agreement on what is a mention",
        "Span F1: the share of two raters' spans that the other marked too, on items where raters mark their own.",
        ["Raters", "Exact", "Overlapping"],
        rows,
        notes=["Exact: the same start and end. Overlapping: any character in common."],
        folded=True,
    )
