"""What a report's figures rest on, and what they leave out."""

from collections.abc import Iterator

from annotator.common.wording import counted
from annotator.reports.layers import UNAIDED
from annotator.reports.options import ALL
from annotator.reports.report import Report
from annotator.reports.tabs import Need
from annotator.reports.tabs.common import listed


def caveats(report: Report) -> list[str]:
    lines = [*(_gold(report) if Need.GOLD in report.needs else ())]
    lines += _ratings(report) if Need.RATINGS in report.needs else ()
    if hidden := int(report.items.hidden.sum()):
        lines.append(f"Hidden from you until you have rated them yourself: {counted(hidden, 'item')}.")
    return lines


def _gold(report: Report) -> Iterator[str]:
    gold, release = report.gold, report.release
    name = f"Release “{release}”" if release else "The gold"
    part = "" if report.part == ALL else f", in its {report.part} part,"
    yield f"{name}{part} has {counted(len(gold.kept), 'mention')} in {counted(int(gold.chosen.sum()), 'item')}."
    if report.part != (report.options.part or ALL):
        yield "A rule set or model that was made in this study is scored on the test part alone."
    if report.unsettled:
        yield f"Left out of the gold: {counted(report.unsettled, 'unsettled disagreement')}."
    if release and release.withdrawn_at:
        yield "This release was withdrawn when one of its documents was deleted, so its figures have changed."
    if UNAIDED in gold.views and not gold.views[UNAIDED].any():
        yield "All of this gold was made with suggestions on screen, which tends to flatter every algorithm."
    if gold.strata and gold.weights is None:
        yield "There are no weighted estimates until every stratum of the sample has gold."


def _ratings(report: Report) -> Iterator[str]:
    ratings = report.ratings
    pilot, exposed = ratings.pilot, ratings.exposed
    if shared := int(ratings.shared.sum()):
        today = ", as they stand today" if report.release else ""
        yield f"Agreement rests on {counted(shared, 'item')} that two or more raters finished{today}."
    left_out = [counted(pilot, "pilot item")] * bool(pilot)
    left_out += [f"{counted(exposed, 'rating')} made after seeing other answers"] * bool(exposed)
    if left_out:
        yield f"Left out of agreement: {listed(left_out)}."
