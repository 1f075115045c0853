"""Two algorithms on the same gold."""

from collections.abc import Iterator

from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Chart, Exhibit, PValue, Remark, Table
from annotator.reports.grouping import UNAIDED
from annotator.reports.reporting import GOLD_SPANS, Report
from annotator.reports.scoring import ALL, WEIGHTED
from annotator.reports.tabs import common
from annotator.reports.tabs.common import MEASURES, VIEW, count, in_views
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation
from assertion.stats.comparison import difference, paired_test

Pairs = dict[str, tuple[Evaluation, Evaluation]]  # by view


def exhibits(report: Report) -> Iterator[Exhibit]:
    report = report.on(scoring=GOLD_SPANS)  # a paired test needs both on the same mentions
    gold, attribute, systems = report.gold, report.attribute, (report.system, report.other)
    silent = [system.name for system in systems if not gold.predicts(system, attribute)]
    if attribute not in gold.attributes:
        yield common.no_gold(report)
    elif silent or report.system == report.other:
        title = f"{silent[0]} does not predict {attribute}" if silent else "These are the same algorithm"
        yield Remark("no-comparison", title, "Choose another algorithm or attribute to compare.", empty=True)
    else:
        first, second = (gold.scores(system, attribute) for system in systems)
        pairs = {view: (first[view], second[view]) for view in first}
        yield verdict(report, pairs)
        yield tests_table(report, pairs)
        yield from differences(report, pairs)


def verdict(report: Report, pairs: Pairs) -> Remark:
    names = report.system.name, report.other.name

    def finding(first: Evaluation, second: Evaluation) -> str:
        gap, p_value = difference(first.accuracy(), second.accuracy()), paired_test(first, second).p_value
        if gap.value is None or p_value is None:
            return "there are no mentions to compare them on"
        p = str(PValue(p_value))
        figures = f"the difference in accuracy is {gap}, p {p if p.startswith('<') else f'= {p}'}"
        if p_value >= 0.05:
            return f"neither is clearly right more often: {figures}"
        return f"{names[gap.value < 0]} is right more often: {figures}"

    words = f"On the gold's {counted(pairs[ALL][0].n, 'mention')}, {finding(*pairs[ALL])}."
    if UNAIDED in pairs:
        words += f" On the unaided gold alone, {finding(*pairs[UNAIDED])}."
    return Remark(f"verdict-{report.attribute}", f"{names[0]} against {names[1]}, on {report.attribute}", words)


def tests_table(report: Report, pairs: Pairs) -> Table:
    one, another = report.system.name, report.other.name
    rows: list[list[Cell]] = []
    for code, label in [(None, "All labels"), *enumerate(report.values)]:
        for view, (first, second) in pairs.items():
            accuracies = first.accuracy(code), second.accuracy(code)
            tested: list[Cell] = [None] * 3
            if view != WEIGHTED:
                test = paired_test(first, second, code)
                query = {"cell": "only", "view": view, "label": "" if code is None else label}
                tested = [
                    count(report, len(test.only_first), algorithm=one, other=another, **query),
                    count(report, len(test.only_second), algorithm=another, other=one, **query),
                    Estimate.undefined(str(test.reason)) if test.p_value is None else PValue(test.p_value),
                ]
            rows.append([label, view, *accuracies, difference(*accuracies), *tested])
    return in_views(
        Table(
            f"paired-{report.attribute}",
            f"Accuracy of {one} and {another} on {report.attribute}",
            "The share of mentions that each gets right: their whole label, or whether they have the row's label.",
            ["Label", VIEW, one, another, "Difference", f"Only {one} right", f"Only {another} right", "p"],
            rows,
            headings=2,
            notes=[
                "p: the chance of so large a lead if the two were equally good, by a two-sided paired test over "
                "clusters. It is not corrected for the number of rows.",
                *common.scoring_notes(report, [report.system, report.other]),
            ],
        )
    )


def differences(report: Report, pairs: Pairs) -> Iterator[Exhibit]:
    gaps: dict[str, dict[str, dict[str, Estimate]]] = {
        label: {
            view: {name: difference(first.measure(name, code), second.measure(name, code)) for name in MEASURES}
            for view, (first, second) in pairs.items()
        }
        for code, label in enumerate(report.values)
    }
    subject = f"{report.system.name} minus {report.other.name}"
    meaning = f"Above 0, {report.system.name} is the better. An interval that holds 0 leaves it open."
    points = [
        point
        for label, views in gaps.items()
        for point in common.points("", label, {view: measures["f1"] for view, measures in views.items()})
    ]
    yield Chart(f"f1-gap-{report.attribute}", f"F1 of {subject}", meaning, "Difference in F1", points, differences=True)
    rows: list[list[Cell]] = [
        [label, view, *measures.values()] for label, views in gaps.items() for view, measures in views.items()
    ]
    columns, notes = ["Label", VIEW, *MEASURES.values()], [*common.MEASURE_MEANINGS, common.F1_MEANING]
    title = f"Every measure of {subject}"
    yield in_views(Table(f"gaps-{report.attribute}", title, meaning, columns, rows, headings=2, notes=notes))
