"""Every algorithm against the gold, label by label."""

from collections.abc import Iterator

from annotator.reports.exhibits import Cell, Chart, Exhibit, Remark, Table
from annotator.reports.options import ALL
from annotator.reports.report import Report
from annotator.reports.systems import System
from annotator.reports.tabs import common
from annotator.reports.tabs.common import COUNTS, MEASURES, VIEW, count, in_views
from assertion.stats.accuracy import Evaluation

NO_LABEL = "none"


def exhibits(report: Report) -> Iterator[Exhibit]:
    if report.attribute not in report.gold.attributes:
        yield common.NO_GOLD
        return
    yield overall_table(report)
    yield from of_system(report)
    yield labels_chart(report)


def of_system(report: Report) -> Iterator[Exhibit]:
    if report.gold.predicts(report.system, report.attribute):
        yield labels_table(report)
        yield confusion_table(report)
    else:
        title = f"{report.system.name} does not predict {report.attribute}"
        yield Remark("not-predicted", title, "So it has no score here. Choose another algorithm.", empty=True)


def _baseline(report: Report) -> dict[str, Evaluation]:
    return {view: each.baseline() for view, each in report.gold.scores(report.system, report.attribute).items()}


def overall_table(report: Report) -> Table:
    labels = range(len(report.values))

    def figures(scores: Evaluation) -> list[Cell]:
        return [scores.accuracy(), *(scores.measure("f1", label) for label in labels)]

    def errors(system: System, view: str, scores: Evaluation) -> list[Cell]:
        wrong = scores.n - int(scores.confusion.trace())
        query = {"algorithm": system.name, "view": view}
        return [count(report, wrong, cell="wrong", **query), count(report, scores.missing, said=NO_LABEL, **query)]

    rows: list[list[Cell]] = []
    for system in report.systems:
        for view, scores in report.gold.scores(system, report.attribute).items():
            if scores.predicts:
                rows.append([system.name, view, *figures(scores), *errors(system, view, scores)])
            elif view == ALL:
                rows.append([system.name, view, common.NOT_PREDICTED, *[None] * (len(labels) + 2)])
    for view, scores in _baseline(report).items():
        rows.append([f"Always “{report.values[scores.majority]}”", view, *figures(scores), None, None])
    columns = ["Algorithm", VIEW, "Accuracy", *(f"F1 {value}" for value in report.values), "Errors", "Missing"]
    notes = ["Accuracy: the share of mentions labelled right.", common.F1_MEANING]
    if any(system.imported for system in report.systems):
        notes.append("Missing: gold mentions to which an imported run gives no label. Each counts as an error.")
    else:
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    meaning = "The last is the majority-class baseline, which always gives the commonest label and is the one to beat."
    title = f"Every algorithm on {report.attribute}"
    return in_views(Table(f"algorithms-{report.attribute}", title, meaning, columns, rows, headings=2, notes=notes))


def labels_table(report: Report) -> Table:
    name = report.system.name
    rows: list[list[Cell]] = [
        [
            value,
            view,
            *common.counts(report, scores, code, algorithm=name, view=view),
            *(scores.measure(measure, code) for measure in MEASURES),
        ]
        for code, value in enumerate(report.values)
        for view, scores in report.gold.scores(report.system, report.attribute).items()
    ]
    for view, scores in _baseline(report).items():
        figures = [scores.measure(measure, scores.majority) for measure in MEASURES]
        rows.append([f"Always “{report.values[scores.majority]}”", view, *scores.counts(scores.majority), *figures])
    return in_views(
        Table(
            f"labels-{report.attribute}",
            f"{name} on each label of {report.attribute}{common.of_part(report)}",
            "Each label against the rest. The last is the majority-class baseline, on its own label.",
            ["Label", VIEW, *COUNTS, *MEASURES.values()],
            rows,
            headings=2,
            notes=[common.COUNTS_MEANING, *common.MEASURE_MEANINGS, common.F1_MEANING],
        )
    )


def confusion_table(report: Report) -> Table:
    system = report.system
    scores = report.gold.scores(system, report.attribute)[ALL]
    said = [*report.values, NO_LABEL] if scores.missing else report.values
    rows: list[list[Cell]] = [
        [
            gold,
            *(count(report, n, algorithm=system.name, gold=gold, said=v) for v, n in zip(said, line, strict=False)),
        ]
        for gold, line in zip(report.values, scores.confusion.tolist(), strict=True)
    ]
    return Table(
        f"confusion-{report.attribute}",
        f"Confusion matrix of {system.name} on {report.attribute}{common.of_part(report)}",
        "A row for each gold label, and a column for what the algorithm said. It is right on the diagonal.",
        ["Gold", *(f"Said {value}" for value in said)],
        rows,
    )


def labels_chart(report: Report) -> Chart:
    gold, attribute = report.gold, report.attribute
    points = [
        point
        for code, value in enumerate(report.values)
        for system in report.systems
        if gold.predicts(system, attribute) and gold.scores(system, attribute)[ALL].confusion[code].any()
        for point in common.points(
            value,
            system.name,
            {view: each.measure("f1", code) for view, each in gold.scores(system, attribute).items()},
        )
    ]
    meaning = "For each label that occurs in the gold, and each algorithm that predicts it."
    return Chart(f"f1-{attribute}", f"F1 for each label of {attribute}", meaning, "F1", points)
