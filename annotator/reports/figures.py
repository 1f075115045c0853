"""A report's figures as JSON, in the shapes that `python -m assertion agree` and `score` give."""

from functools import partial
from itertools import product
from typing import Any

from annotator.adjudication.systems import System
from annotator.corpus.models import Split
from annotator.reports.levels import Target
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL, WEIGHTED
from assertion.scoring import Level, agreement_json, evaluation_json
from assertion.scoring.systems import label_json
from assertion.scoring.units import YES
from assertion.stats.accuracy import Evaluation


def work_out_figures(report: Report) -> dict[str, Any]:
    """By mention, whatever the study's design, unless the options name a level."""
    report = report.on(level=report.options.level or Level.MENTION)
    ratings, levels, targets = report.ratings, report.levels, _targets(report)
    agreements = ratings.compared.attributes | {name: each.agreement for name, each in ratings.choices.items()}
    data = {"agreement": agreement_json(agreements), "evaluation": _evaluation(report, WEIGHTED)}
    weighted = any(levels.drawn(each, report.level) for each in targets)
    if weighted or (WEIGHTED in report.gold.views and not report.by_target):
        data["evaluation_unweighted"] = _evaluation(report, ALL)
    if report.systems != report.loaded:
        data["evaluation_on_test_part"] = _evaluation(report.on(part=Split.TEST.value), WEIGHTED)
    if report.level != Level.MENTION and (weighted or not report.record.needs_weights):
        shares = {each.key: levels.prevalence(each, report.level).views for each in targets}
        data["prevalence"] = {key: _view(views, WEIGHTED).share(YES).to_json() for key, views in shares.items()}
    end_to_end = levels.end_to_end if report.by_target else report.gold.end_to_end
    unplaced = {each.name: len(report.gold.unplaced(each)["item"]) for each in report.systems if each.imported}
    finding = [system.name for system in report.systems if end_to_end(system)]
    notes = {
        "scored_end_to_end": finding,
        "items_with_fixed_mentions": finding and report.gold.fixed,
        "not_judged": _not_judged(report, targets),
        "not_weighted": report.record.needs_weights and _not_weighted(report, targets),
        "unplaced_quotes": {name: size for name, size in unplaced.items() if size},
        "partial_patients": report.level == Level.PATIENT and report.gold.coverage.partial_patients,
        "part": report.part != (report.options.part or ALL) and report.part,
        "made_after_opening_test_part": report.record.made_after_opening,
        "pending": report.pending,
        "recorded_late": report.record.recorded_late,
    }
    return data | {name: value for name, value in notes.items() if value}


def _not_judged(report: Report, targets: list[Target]) -> dict[str, dict[str, int]]:
    """By algorithm and concept, the notes or patients left out because raters could not check a positive call."""
    sizes: dict[str, dict[str, int]] = {}
    for system, target in product(report.scorers, targets):
        if size := report.levels.scores(system, target, report.level).not_judged:
            sizes.setdefault(system.name, {})[target.key] = size
    return sizes


def _not_weighted(report: Report, targets: list[Target]) -> list[str]:
    """The attributes, concepts and answers for which a stratified sample gives no weighted estimates."""
    attributes = () if report.by_target or WEIGHTED in report.gold.views else report.gold.attributes
    return [*attributes, *(each.key for each in targets if not report.levels.drawn(each, report.level))]


def _targets(report: Report) -> list[Target]:
    if report.options.concept:
        return [report.target]
    return report.targets if report.by_target else report.levels.answers


def _view(views: dict[str, Evaluation], view: str) -> Evaluation:
    return views.get(view, views[ALL])


def _evaluation(report: Report, view: str) -> dict[str, Any]:
    return {system.name: _scores(report, system, view) for system in report.scorers}


def _scores(report: Report, system: System, view: str) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if not report.by_target and system in report.systems:
        attributes = {name: _view(report.gold.scores(system, name), view) for name in report.schema.names}
        data = evaluation_json(report.schema, attributes)
    for target in _targets(report):
        scores = _view(report.levels.scores(system, target, report.level).views, view)
        figures = label_json(scores, YES, partial(scores.measure, label=YES))
        # A concept and a question may share a name, and then share its entry.
        data.setdefault(target.question or target.key, {}).update(
            {target.answer: figures} if target.question else figures
        )
    return data
