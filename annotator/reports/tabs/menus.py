"""The menus above a report's page."""

from typing import NamedTuple

from annotator.reports.reporting import END_TO_END, PARTS, SCORINGS, Report
from annotator.reports.tabs import Tab, breakdowns, negation


class Menu(NamedTuple):
    name: str
    title: str
    choices: dict[str, str]
    chosen: str


def menus(report: Report, tab: Tab) -> list[Menu]:
    """Those of the tab's options in which there is a choice."""
    report = negation.chosen(report) if tab.name == "negation" else report
    algorithms = {name: name for name in report.choices}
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
    if any(system.imported for system in report.loaded):
        offered.append(Menu("scoring", "Imported runs", SCORINGS, report.options.scoring or END_TO_END))
    if "by" in tab.controls:
        offered[1] = Menu("label", "Label", labels, label or report.marked_labels(report.attribute)[0][1])
        offered.insert(0, Menu("by", "By", breakdowns.choices(report), report.options.by))
    return [menu for menu in offered if menu.name in tab.controls and len(menu.choices) > 1]
