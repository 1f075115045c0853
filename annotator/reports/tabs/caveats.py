"""What a report's figures rest on, and what they leave out."""

from collections import Counter
from collections.abc import Iterable, Iterator

from annotator.adjudication.fairness import HardFirst
from annotator.adjudication.models import Outcome
from annotator.adjudication.systems import System
from annotator.assignment.stratifying import SampleUnit
from annotator.common.wording import counted
from annotator.corpus.models import Split
from annotator.reports.grouping import UNAIDED
from annotator.reports.levels import HALF_RATED
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.tabs.common import listed
from assertion.scoring import Level

LEFT_OUT = {
    Outcome.State.DISPUTED: ("unsettled disagreement", ""),
    Outcome.State.SKIPPED: ("skipped item", ""),
    Outcome.State.STALE: ("item", " changed since the decision"),
    Outcome.State.WAITING: ("item", " waiting for a rater"),
    Outcome.State.EXCLUDED: ("excluded item", ""),
}


def caveats(report: Report, *, gold: bool = True, ratings: bool = True, levels: bool = True) -> list[str]:
    level = report.level if levels else Level.MENTION
    lines = [*recorded_late(report), *(_gold(report, level) if gold else ()), *(_ratings(report) if ratings else ())]
    if report.record.hard_first == HardFirst.UNFINISHED:
        lines.append(hard_first(report, scores=gold))
    if hidden := int(report.evidence.hidden.sum()):
        lines.append(f"Hidden from you until you have rated them yourself: {counted(hidden, 'item')}.")
    return lines


def recorded_late(report: Report) -> Iterator[str]:
    if day := report.record.recorded_late:
        yield (
            f"Pertinent 0.1 made release “{report.release}”, and recorded only its gold. The ratings, design, sample, "
            f"split and algorithms' output here are those of {day}, and may differ from when it was frozen."
        )


def made_after_opening(report: Report, systems: Iterable[System]) -> Iterator[str]:
    among = {system.name for system in systems}
    if names := [name for name in report.record.made_after_opening if name in among]:
        were, them = ("were", "them") if len(names) > 1 else ("was", "it")
        yield (
            f"Sentences of the test part had been opened, with their gold labels, before {listed(names)} {were} saved "
            f"in the study, so this may not be a fair test of {them}."
        )


def hard_first(report: Report, *, scores: bool) -> str:
    cause = "The development part was served hardest items first, and is not finished"
    if scores and report.part == Split.TEST:
        return f"{cause}, so algorithms are scored on the test part alone."
    return f"{cause}, so these figures may be lower than they would be for the notes as a whole."


def _gold(report: Report, level: Level) -> Iterator[str]:
    gold, release = report.gold, report.release
    name = f"Release “{release}”" if release else "The gold"
    part = "" if report.part == ALL else f", in its {report.part} part,"
    seen = " that you may see" * bool(report.evidence.hidden.any())
    yield f"{name}{part} has {gold_size(report)}{seen}."
    if level != Level.MENTION:
        yield from coverage(report, level)
    if report.by_target:
        yield from fixed_mentions(report)
    if report.part != (report.options.part or report.default_part):
        yield "A rule set or model that was made in this study is scored on the test part alone."
    if unproven := [each.name for each in report.shown(report.loaded) if each.may_know_test_part]:
        yield f"This may not be a fair test of {listed(unproven)}, which may have been made from the same notes."
    yield from made_after_opening(report, report.shown([*report.loaded, *report.scorers]))
    states = Counter(gold.items["state"][gold.in_part])
    sizes = {words: states[state] for state, words in LEFT_OUT.items()}
    if left_out := [counted(size, noun) + more for (noun, more), size in sizes.items() if size]:
        yield f"Left out of the gold: {listed(left_out)}."
    if report.pending:
        yield f"Not shown yet, while a job labels the newest notes: {listed(report.pending)}."
    if UNAIDED in gold.views and not gold.views[UNAIDED].any():
        yield "All of this gold was made with suggestions on screen, which tends to flatter every algorithm."
    if report.record.sampling.get("outdated"):
        yield (
            "These figures can't stand for the corpus, and none is weighted: the notes' patients were corrected after "
            "the sample of patients was drawn. A lead can draw it again on the Assign page."
        )
    elif report.record.needs_weights:
        yield from _sample(report, level)


def gold_size(report: Report) -> str:
    items = counted(int(report.gold.chosen.sum()), "item")
    return f"{counted(len(report.gold), 'mention')} in {items}" if report.record.design["attributes"] else items


def coverage(report: Report, level: Level) -> Iterator[str]:
    covered = report.gold.coverage
    notes = counted(int(covered.notes.sum()), "note")
    yield f"The gold covers {notes}{f' of {counted(covered.patients(), level)}' * (level == Level.PATIENT)}."
    if blank := covered.blank_notes:
        yield f"That includes {counted(blank, 'drawn note')} with no fixed mention, which nobody read."
    if partial := covered.partial_notes:
        yield f"Left out, with gold for only some sentences: {counted(partial, 'note')}."
    if level == Level.PATIENT and (partial := covered.partial_patients):
        yield f"Covered in part, and scored only on the notes that have gold: {counted(partial, 'patient')}."


def fixed_mentions(report: Report) -> Iterator[str]:
    if any(map(report.levels.has_fixed_mentions, report.targets)):
        yield (
            "Raters could not add to the fixed mentions, so a concept's prevalence could not be measured, nor its "
            "sensitivity, specificity, NPV or F1 end to end."
        )


def _sample(report: Report, level: Level) -> Iterator[str]:
    record, drawn = report.record, report.gold.coverage.drawn
    unit, size = record.sampled_unit, sum(each["size"] for each in record.design["sample"])
    if not report.levels.sample_holds(level):
        yield f"The stratified sample is not of whole {level}s, so these figures can't stand for the corpus."
    elif report.gold.coverage.half_rated:
        yield f"There are no weighted estimates yet, as {HALF_RATED}."
    elif drawn is None:
        yield "There are no weighted estimates until every stratum of the sample has gold."
    else:
        if len(drawn.strata) < size:
            whole = f"{len(drawn.strata):,} of the {counted(size, f'drawn {unit}')}"
            yield f"Weighted estimates rest on those with all their gold here: {whole}."
        if level != Level.MENTION and unit == SampleUnit.ITEM and not report.gold.items["searched"].all():
            yield "Notes with no fixed mention could not be drawn, so the weighted estimates are for the others."


def _ratings(report: Report) -> Iterator[str]:
    ratings = report.ratings
    pilot, exposed = ratings.pilot, ratings.exposed
    if shared := int(ratings.shared.sum()):
        yield f"Agreement rests on {counted(shared, 'item')} that two or more raters finished."
    left_out = [counted(pilot, "pilot item")] * bool(pilot)
    left_out += [f"{counted(exposed, 'rating')} made after seeing other answers"] * bool(exposed)
    if left_out:
        yield f"Left out of agreement: {listed(left_out)}."
