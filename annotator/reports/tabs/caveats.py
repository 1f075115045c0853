"""What a report's figures rest on, and what they leave out."""

from collections import Counter
from collections.abc import Iterator

from annotator.adjudication.models import Outcome
from annotator.common.wording import counted
from annotator.reports.grouping import UNAIDED
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.tabs.common import listed

LEFT_OUT = {
    Outcome.State.DISPUTED: ("unsettled disagreement", ""),
    Outcome.State.SKIPPED: ("skipped item", ""),
    Outcome.State.STALE: ("item", " changed since the decision"),
    Outcome.State.WAITING: ("item", " waiting for a rater"),
    Outcome.State.EXCLUDED: ("excluded item", ""),
}


def caveats(report: Report, *, gold: bool = True, ratings: bool = True) -> list[str]:
    lines = [*recorded_late(report), *(_gold(report) if gold else ()), *(_ratings(report) if ratings else ())]
    if hidden := int(report.evidence.hidden.sum()):
        lines.append(f"Hidden from you until you have rated them yourself: {counted(hidden, 'item')}.")
    return lines


def recorded_late(report: Report) -> Iterator[str]:
    if day := report.record.recorded_late:
        yield (
            f"Pertinent 0.1 made release “{report.release}”, and recorded only its gold. The ratings, design, sample, "
            f"split and algorithms' output here are those of {day}, and may differ from when it was frozen."
        )


def _gold(report: Report) -> Iterator[str]:
    gold, release = report.gold, report.release
    name = f"Release “{release}”" if release else "The gold"
    part = "" if report.part == ALL else f", in its {report.part} part,"
    seen = " that you may see" * bool(report.evidence.hidden.any())
    yield f"{name}{part} has {counted(len(gold), 'mention')} in {counted(int(gold.chosen.sum()), 'item')}{seen}."
    if report.part != (report.options.part or ALL):
        yield "A rule set or model that was made in this study is scored on the test part alone."
    states = Counter(gold.items["state"][gold.in_part])
    sizes = {words: states[state] for state, words in LEFT_OUT.items()}
    if left_out := [counted(size, noun) + more for (noun, more), size in sizes.items() if size]:
        yield f"Left out of the gold: {listed(left_out)}."
    if report.pending:
        yield f"Not shown yet, while a job labels the newest notes: {listed(report.pending)}. Reload in a moment."
    if UNAIDED in gold.views and not gold.views[UNAIDED].any():
        yield "All of this gold was made with suggestions on screen, which tends to flatter every algorithm."
    if gold.stratified and gold.weights is None:
        yield "There are no weighted estimates until every stratum of the sample has gold."


def _ratings(report: Report) -> Iterator[str]:
    ratings = report.ratings
    pilot, exposed = ratings.pilot, ratings.exposed
    if shared := int(ratings.shared.sum()):
        yield f"Agreement rests on {counted(shared, 'item')} that two or more raters finished."
    left_out = [counted(pilot, "pilot item")] * bool(pilot)
    left_out += [f"{counted(exposed, 'rating')} made after seeing other answers"] * bool(exposed)
    if left_out:
        yield f"Left out of agreement: {listed(left_out)}."
