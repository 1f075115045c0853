"""Whether seeing the engine's suggestions changed what the raters said."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from annotator.adjudication.systems import AS_SUGGESTED, SystemKind
from annotator.reports.exhibits import Cell, Chart, Count, Exhibit, Point, Remark, Table
from annotator.reports.reporting import GOLD_SPANS, Report
from annotator.reports.tabs.common import COEFFICIENTS, F1_MEANING, count, label_name, listed, of_part, rated
from assertion.stats import Estimate
from assertion.stats.comparison import difference

FEWEST = 20  # the aided mentions, and the unaided ones, that are needed to draw a conclusion
COLUMNS = ["Aided", "Unaided", "Difference"]
MENTIONS = ["Aided mentions", "Unaided mentions"]
NOTHING_AIDED = Remark(
    "nothing-aided",
    "No finished item was rated with suggestions on screen",
    "So nothing here can have been anchored by them. This tab fills once raters finish items that had suggestions.",
    empty=True,
)
NOTHING_UNAIDED = Remark(
    "nothing-unaided",
    "No unaided item is finished",
    "Every finished item was rated with suggestions on screen, so the engine's score and the raters' agreement may "
    "both be too high, by an unknown amount. Have raters finish some unaided items; a lead sets their share in Design.",
    empty=True,
)


class Contrast(NamedTuple):
    aided: Estimate
    unaided: Estimate
    gap: Estimate

    @staticmethod
    def of(aided: Estimate, unaided: Estimate) -> "Contrast":
        return Contrast(aided, unaided, difference(aided, unaided))

    @property
    def conclusive(self) -> bool:
        """Whether both sides are large enough to draw a conclusion from."""
        return self.gap.high is not None and min(self.aided.n, self.unaided.n) >= FEWEST

    @property
    def flattered(self) -> bool:
        """Whether the figure is clearly higher where raters saw suggestions."""
        return self.conclusive and self.gap.sign > 0


Findings = dict[str, tuple[Contrast, list[Count]]]  # by attribute


def exhibits(report: Report) -> Iterator[Exhibit]:
    ratings, finished = report.ratings, report.ratings.tasks["item"][report.ratings.counted]
    for side, lack in enumerate([NOTHING_AIDED, NOTHING_UNAIDED]):
        if not (ratings.arms[finished] == side).any():
            yield lack
            return
    report = report.on(scoring=GOLD_SPANS)
    shown = [system for system in report.known.values() if system.kind == SystemKind.SUGGESTED]
    scores = {each.name.removesuffix(AS_SUGGESTED): _accuracy(report.on(algorithm=each.name)) for each in shown}
    kappas = {name: agreement_contrast(report, name) for name in ratings.attributes}
    time = Contrast.of(*ratings.times())

    sections = {f"Accuracy of {name}": findings for name, findings in scores.items()}
    sections[f"Raters' agreement ({COEFFICIENTS[ratings.leading]})"] = kappas
    yield Remark("anchoring", "What it means", _verdict(scores, kappas, time))
    yield Chart(
        "anchoring-chart",
        "Items rated with suggestions (aided) minus those without (unaided)",
        "An interval wholly to the right of 0 means that seeing suggestions raised the figure.",
        "Difference",
        [Point(group, name, each.gap) for group, rows in sections.items() for name, (each, _) in rows.items()],
        differences=True,
    )
    yield Table(
        "anchoring-table",
        "Aided against unaided items",
        "Items were drawn at random to be unaided, so a difference is due to the suggestions or to chance."
        + (" An algorithm that was tuned here is judged on the test part." * any(each.tuned for each in shown)),
        ["Figure", "Attribute", *COLUMNS, *MENTIONS],
        [[group, name, *each, *sizes] for group, rows in sections.items() for name, (each, sizes) in rows.items()],
        headings=2,
        folded=True,
        notes=[
            "Accuracy: the share of suggested labels that match the gold. On unaided items, these are the labels "
            "that would have been suggested. Pilot items are left out.",
            "Where raters mark spans, unaided items have no suggested spans either, so other mentions may get marked.",
        ],
    )
    meaning = "The time for which an item was on screen, divided by the mentions that its rater kept."
    columns, rows = ["Figure", *COLUMNS], [("Seconds", *time)]
    yield Table("anchoring-time", "Time per mention", meaning, columns, rows, places=1, folded=True)
    yield labels_table(report)


def _accuracy(report: Report) -> Findings:
    """The accuracy of the suggestions that were on screen, which are the report's `system` here."""
    system, arms, findings = report.system, report.gold_facet("aid"), {}
    for attribute in report.gold.predicted(system):
        sides, query = report.gold.by_arm(system, attribute), {"algorithm": system.name, "attribute": attribute}
        sizes = [count(report, side.n, **query, **arms.query("aid", code)) for code, side in enumerate(sides)]
        findings[attribute] = Contrast.of(*(side.accuracy() for side in sides)), sizes
    return findings


def agreement_contrast(report: Report, attribute: str) -> tuple[Contrast, list[Count]]:
    arms, raters = report.rated_facet("aid"), report.ratings.agreement(attribute)
    sides = [raters.where(arms.codes == code) for code in (0, 1)]
    sizes = [rated(report, side.n, attribute=attribute, **arms.query("aid", code)) for code, side in enumerate(sides)]
    return Contrast.of(*(side.coefficient(report.ratings.leading) for side in sides)), sizes


def labels_table(report: Report) -> Table:
    rows: list[list[Cell]] = []
    for system in report.shown(report.systems):
        for attribute in report.gold.predicted(system):
            sides = report.gold.by_arm(system, attribute)
            for code, label in report.marked_labels(attribute):
                if any(side.counts(code).tp + side.counts(code).fp for side in sides):
                    rows.append(
                        [
                            system.name,
                            label_name(report, attribute, label),
                            *Contrast.of(*(side.measure("f1", code) for side in sides)),
                        ]
                    )
    meaning = "On the items that were rated with suggestions on screen, and on those drawn to have none."
    advice = "Algorithms make many of the same errors, so suggestions from one can flatter them all."
    columns = ["Algorithm", "Label", *COLUMNS]
    notes = [F1_MEANING, "A label that an algorithm never gave is left out."]
    title = f"F1 of every algorithm, aided and unaided{of_part(report)}"
    return Table("anchoring-f1", title, meaning, columns, rows, 2, notes, advice=advice, folded=True)


def _verdict(scores: Mapping[str, Findings], kappas: Findings, time: Contrast) -> str:
    leaned = "Raters leaned on it, so its unaided scores are the fair ones."
    sentences = [_finding(findings, f"the accuracy of {name}", leaned) for name, findings in scores.items()]
    advice = "Part of it comes from the suggestions, so the unaided figure is the fair one."
    sentences.append(_finding(kappas, "the raters' agreement", advice))
    if time.aided.value is not None and time.unaided.value is not None:
        clear = "" if time.gap.sign else ", a difference that may be chance"
        aided, unaided = time.aided.value, time.unaided.value
        sentences.append(f"A mention took {aided:.1f} seconds with suggestions and {unaided:.1f} without{clear}.")
    return "\n\n".join(sentences)


def _finding(findings: Findings, subject: str, advice: str) -> str:
    gaps = {name: each.gap for name, (each, _) in findings.items() if each.conclusive}
    if not gaps:
        return f"There is too little yet to say whether suggestions change {subject}."
    if higher := [name for name, gap in gaps.items() if gap.sign > 0]:
        return f"With suggestions on screen, {subject} is higher on {listed(higher)}. {advice}"
    if lower := [name for name, gap in gaps.items() if gap.sign < 0]:
        return f"With suggestions on screen, {subject} is lower on {listed(lower)}, which anchoring would not cause."
    most = max(gap.high or 0 for gap in gaps.values())
    return f"There is no clear sign that suggestions raise {subject}, though a rise of up to {most:.2f} is possible."
