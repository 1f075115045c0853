"""Every algorithm against the gold, label by label."""

from collections.abc import Iterator

from annotator.adjudication.systems import System
from annotator.reports.exhibits import Cell, Chart, Exhibit, Remark, Table
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.selecting import NOTHING
from annotator.reports.tabs import common, levels
from annotator.reports.tabs.common import COUNTS, MEASURES, VIEW, count, in_views
from assertion import DEFAULT_ALGORITHM
from assertion.stats.accuracy import Evaluation

ALWAYS = "“Always” is the majority-class baseline, which gives every mention the commonest label."


def exhibits(report: Report) -> Iterator[Exhibit]:
    if report.by_target:
        yield from levels.accuracy(report)
        return
    if report.attribute in report.gold.attributes:
        yield from of_system(report)
        yield from overall_tables(report)
        yield labels_chart(report)
    elif not report.levels.answers:
        yield common.no_gold(report)
    yield from levels.beside_labels(report, concepts=True)


def of_system(report: Report) -> Iterator[Exhibit]:
    if report.gold.predicts(report.system, report.attribute):
        yield labels_table(report)
        yield confusion_table(report)
    else:
        title = f"{report.system.name} does not predict {report.attribute}"
        yield Remark("not-predicted", title, "So it has no score here. Choose another algorithm.", empty=True)


def _baseline(report: Report) -> dict[str, Evaluation]:
    scores = report.gold.scores(report.known[DEFAULT_ALGORITHM], report.attribute)
    return {view: each.baseline() for view, each in scores.items()}


def overall_tables(report: Report) -> Iterator[Table]:
    yield from (overall_table(report, end_to_end=each) for each in report.scorings)


def overall_table(report: Report, *, end_to_end: bool) -> Table:
    labels, systems = range(len(report.values)), report.systems_scored(end_to_end=end_to_end)

    def figures(scores: Evaluation) -> list[Cell]:
        return [scores.accuracy(), *(scores.measure("f1", label) for label in labels)]

    def errors(system: System, view: str, scores: Evaluation) -> list[Cell]:
        wrong = scores.n - int(scores.confusion.trace()) + int(scores.invented.sum())
        query = {"algorithm": system.name, "view": view}
        return [count(report, wrong, cell="wrong", **query), count(report, scores.missing, said=NOTHING, **query)]

    rows: list[list[Cell]] = []
    for system in systems:
        for view, scores in report.gold.scores(system, report.attribute).items():
            if scores.predicts:
                rows.append([system.name, view, *figures(scores), *errors(system, view, scores)])
            elif view == ALL:
                rows.append([system.name, view, common.NOT_PREDICTED, *[None] * (len(labels) + 2)])
    for view, scores in () if end_to_end else _baseline(report).items():
        rows.append([f"Always “{report.values[scores.majority]}”", view, *figures(scores), None, None])
    for view, sizes in common.gold_sizes(report, [(report.attribute, label) for label in labels]).items():
        rows.append([common.GOLD_MENTIONS, view, sum(sizes), *sizes, None, None])
    columns = ["Algorithm", VIEW, "Accuracy", *(f"F1 {value}" for value in report.values), "Errors", "Missing"]
    notes = ["Accuracy: the share of mentions labelled right.", common.F1_MEANING]
    if any(system.imported for system in systems):
        notes.append("Missing: gold mentions to which an imported run gives no label. Each counts as an error.")
    else:
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    meaning = ALWAYS
    key, title = f"algorithms-{report.attribute}", f"Every algorithm on {report.attribute}, on the gold's spans"
    if end_to_end:
        key, title = f"{key}-end-to-end", f"Imported runs on {report.attribute}, end to end"
        meaning = common.END_TO_END_MEANING
    return in_views(Table(key, title, meaning, columns, rows, 2, notes + common.scoring_notes(report, systems)))


def labels_table(report: Report) -> Table:
    name, end_to_end = report.system.name, report.gold.end_to_end(report.system)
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
    for view, scores in () if end_to_end else _baseline(report).items():
        figures = [scores.measure(measure, scores.majority) for measure in MEASURES]
        rows.append([f"Always “{report.values[scores.majority]}”", view, *scores.counts(scores.majority), *figures])
    return in_views(
        Table(
            f"labels-{report.attribute}",
            f"{common.scored_name(report, report.system)} on each label of {report.attribute}{common.of_part(report)}",
            "Each label against the rest." + f" {ALWAYS}" * (not end_to_end),
            ["Label", VIEW, *COUNTS, *MEASURES.values()],
            rows,
            headings=2,
            notes=[
                common.COUNTS_MEANING,
                *common.MEASURE_MEANINGS,
                common.F1_MEANING,
                *common.scoring_notes(report, [report.system]),
            ],
        )
    )


def confusion_table(report: Report) -> Table:
    system = report.system
    scores = report.gold.scores(system, report.attribute)[ALL]
    said = [*report.values, NOTHING] if scores.missing else report.values
    lines = [(value, value, line) for value, line in zip(report.values, scores.confusion.tolist(), strict=True)]
    if scores.invented.any():
        lines.append(("No mention", NOTHING, [*scores.invented.tolist(), 0]))
    rows: list[list[Cell]] = [
        [
            heading,
            *(count(report, n, algorithm=system.name, gold=gold, said=v) for v, n in zip(said, line, strict=False)),
        ]
        for heading, gold, line in lines
    ]
    return Table(
        f"confusion-{report.attribute}",
        f"Confusion matrix of {common.scored_name(report, system)} on {report.attribute}{common.of_part(report)}",
        "A row for each gold label, and a column for what the algorithm said. It is right on the diagonal.",
        ["Gold", *("Said nothing" if value == NOTHING else f"Said {value}" for value in said)],
        rows,
        folded=True,
    )


def labels_chart(report: Report) -> Chart:
    gold, attribute = report.gold, report.attribute
    points = [
        point
        for code, value in enumerate(report.values)
        for system in report.shown(report.systems)
        if gold.predicts(system, attribute) and gold.scores(system, attribute)[ALL].confusion[code].any()
        for point in common.points(
            value,
            common.scored_name(report, system),
            {view: each.measure("f1", code) for view, each in gold.scores(system, attribute).items()},
        )
    ]
    meaning = "For each label that occurs in the gold, and each algorithm that predicts it."
    return Chart(f"f1-{attribute}", f"F1 for each label of {attribute}", meaning, "F1", points, folded=True)
