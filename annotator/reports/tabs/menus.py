"""The menus above a report's page."""

from typing import NamedTuple

from annotator.reports.reporting import END_TO_END, EVERY_ROW, LEVELS, MAIN_ROWS, PARTS, SCORINGS, Report
from annotator.reports.scoring import WEIGHTED
from annotator.reports.tabs import Tab, breakdowns, levels, negation
from assertion.scoring import Level

MOST_CONCEPTS = 200


class Menu(NamedTuple):
    name: str
    title: str
    choices: dict[str, str]
    chosen: str


def menus(report: Report, tab: Tab) -> list[Menu]:
    """A menu for each of the tab's options that has more than one choice."""
    report = negation.chosen(report) if tab.name == "negation" else report
    by_target = "level" in tab.controls and report.by_target
    report = levels.chosen(report) if by_target else report
    algorithms = {each.name: each.name for each in report.shown(report.known[name] for name in report.choices)}
    algorithms |= {each.name: each.name for each in (report.system, report.other)}
    releases = report.study.releases.filter(withdrawn_at=None).order_by("-pk").values_list("name", flat=True)
    labels = {value: value for value in report.values}
    label = report.options.label if report.label is not None else ""
    offered = [
        Menu("attribute", "Attribute", {name: name for name in report.schema.names}, report.attribute),
        Menu("label", "Label", {"": "All labels", **labels}, label),
        Menu("algorithm", "Algorithm", algorithms, report.system.name),
        Menu("other", "Against", algorithms, report.other.name),
        Menu(
            "release",
            "Release",
            {"": "The study as it stands", **{name: name for name in releases}},
            report.options.release,
        ),
        Menu("part", "Part", PARTS, report.part),
    ]
    if "level" in tab.controls and report.offers_levels:
        targets = {each.key: each.name for each in [*report.targets[:MOST_CONCEPTS], *report.levels.answers]}
        chosen = report.target if by_target and report.targets else None
        targets |= {chosen.key: chosen.name} if chosen else {}
        title = "Concept or answer" if report.levels.answers else "Concept"
        whole = {"": "All, by label"} if report.level == Level.MENTION else {}
        concept = Menu("concept", title, whole | targets, chosen.key if chosen else "")
        offered = [Menu("level", "Level", LEVELS, report.level), concept, *offered]
    if any(system.imported or (by_target and system.vocabulary and report.gold.fixed) for system in report.loaded):
        offered.append(
            Menu("scoring", "Scored" if by_target else "Imported runs", SCORINGS, report.options.scoring or END_TO_END)
        )
    if "rows" in tab.controls:
        extra = ["unweighted"] * (WEIGHTED in report.gold.views)
        extra += ["unaided"] * (report.gold.has_unaided and not by_target)
        rows = {MAIN_ROWS: "Main rows"} | ({EVERY_ROW: f"Also {' and '.join(extra)}"} if extra else {})
        offered.append(Menu("rows", "Rows", rows, report.options.rows or MAIN_ROWS))
    if "by" in tab.controls:
        only = Menu("label", "Label", labels, label or report.marked_labels(report.attribute)[0][1])
        offered = [only if menu.name == "label" else menu for menu in offered]
        offered.insert(0, Menu("by", "By", breakdowns.choices(report), breakdowns.chosen(report)))
    if by_target or not report.record.design["attributes"]:
        offered = [menu for menu in offered if menu.name not in ("attribute", "label")]
    return [menu for menu in offered if menu.name in tab.controls and len(menu.choices) > 1]
