"""Scores and agreement by section, by concept, or by a metadata field."""

from collections.abc import Iterator

from annotator.reports.exhibits import Cell, Chart, Exhibit, Point, Remark, Table
from annotator.reports.grouping import META
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.selecting import unit_facet
from annotator.reports.tabs import common, levels
from annotator.reports.tabs.common import COEFFICIENT_MEANINGS, COEFFICIENTS, COUNTS, MEASURES, VIEW, in_views, rated

SMALL_GROUPS = "Small groups have wide intervals, so read those before the values."
NO_FIELD = Remark(
    "no-field",
    "There is no such field to show",
    "No rated note has it, or a lead has not shared it with viewers. Choose another.",
    empty=True,
)


def choices(report: Report) -> dict[str, str]:
    """What this reader may break figures down by, with each one's name."""
    of_mentions = {"section": "Section"} | ({"concept": "Concept"} if report.record.concepts else {})
    return ({} if report.by_target else of_mentions) | {META + field: field for field in report.grouping.fields}


def chosen(report: Report) -> str:
    """Notes and patients can be grouped only by metadata. The patient field is never the default."""
    if report.options.by and (report.options.by.startswith(META) or not report.by_target):
        return report.options.by
    return next((by for by in choices(report) if by != META + report.record.design["group_by"]), "")


def exhibits(report: Report) -> Iterator[Exhibit]:
    by = chosen(report)
    if by not in choices(report):
        yield NO_FIELD
        return
    if report.by_target:
        yield levels.lack(report) or _of_target(levels.chosen(report), by)
        return
    if report.attribute in report.gold.attributes:
        yield from _scores(report, by)
    else:
        yield common.no_gold(report)
    if report.ratings.agreement(report.attribute).n:
        yield _agreement(report, by)


def _of_target(report: Report, by: str) -> Exhibit:
    system, target, field = report.system, report.target, by.removeprefix(META)
    if not report.levels.predicts(system, target):
        return Remark("not-predicted", f"{system.name} does not predict {target.name}", "Choose another.", empty=True)
    scores = report.levels.scores(system, target, report.level)
    facet = unit_facet(report, scores, by, report.part)
    parts = common.groups(scores.views, facet)
    rows: list[list[Cell]] = [
        [
            facet.names[code],
            view,
            *levels.figures(report, part, target, algorithm=system.name, view=view, **facet.query(by, code)),
        ]
        for code in sorted(parts, key=lambda code: -parts[code][ALL].n)
        for view, part in parts[code].items()
    ]
    return in_views(
        Table(
            "concept-by-group",
            f"{system.name} on {target.name}, for the {target.counted_by(report.level)}s of each {field}",
            "The largest group is first.",
            [field.capitalize(), VIEW, *COUNTS, *MEASURES.values()],
            rows,
            headings=2,
            notes=[*levels.MEANINGS, *levels.definitions(report, [target])],
            advice=SMALL_GROUPS,
        )
    )


def _scores(report: Report, by: str) -> Iterator[Exhibit]:
    name, field, facet = report.system.name, by.removeprefix(META), report.gold_facet(by)
    label = report.marked_labels(report.attribute)[0][0] if report.label is None else report.label
    titled = common.scored_name(report, report.system)
    parts = common.groups(report.gold.scores(report.system, report.attribute), facet)
    rows: list[list[Cell]] = []
    points: list[Point] = []
    for code in sorted(parts, key=lambda code: -parts[code][ALL].n):
        for view, part in parts[code].items():
            counts = common.counts(report, part, label, algorithm=name, view=view, **facet.query(by, code))
            rows.append([facet.names[code], view, *counts, *(part.measure(measure, label) for measure in MEASURES)])
        points += common.points("", facet.names[code], {view: part.accuracy() for view, part in parts[code].items()})
    yield Chart(
        f"accuracy-by-group-{report.attribute}",
        f"Accuracy of {titled} on {report.attribute}, by {field}",
        "The share of each group's mentions that it labels right. The largest group is first.",
        "Accuracy",
        points,
    )
    yield in_views(
        Table(
            f"scores-by-group-{report.attribute}",
            f"{titled} on “{report.values[label]}”, by {field}",
            "That label against the rest.",
            [field.capitalize(), VIEW, *COUNTS, *MEASURES.values()],
            rows,
            headings=2,
            notes=[common.COUNTS_MEANING, *common.MEASURE_MEANINGS, common.F1_MEANING],
            advice=SMALL_GROUPS,
            folded=True,
        )
    )


def _agreement(report: Report, by: str) -> Table:
    ratings, field, facet = report.ratings, by.removeprefix(META), report.rated_facet(by)
    names = [ratings.leading, "gwet_ac1", "observed"]
    parts = ratings.agreement(report.attribute).by(facet.codes)
    rows: list[list[Cell]] = [
        [
            facet.names[code],
            rated(report, part.n, **facet.query(by, code)),
            rated(report, part.disputed, cell="disputed", **facet.query(by, code)),
            *map(part.coefficient, names),
        ]
        for code, part in sorted(parts.items(), key=lambda row: -row[1].n)
    ]
    return Table(
        f"agreement-by-group-{report.attribute}",
        f"Agreement on {report.attribute}, by {field}",
        "On the mentions that two or more raters labelled.",
        [field.capitalize(), "Mentions", "Disagreed on", *(COEFFICIENTS[name] for name in names)],
        rows,
        notes=[COEFFICIENT_MEANINGS[name] for name in names],
        folded=True,
    )
