"""The finding, in two sentences and one chart: how well the raters agree, and how good the study's algorithm is."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.text import capfirst

from annotator.common.wording import counted
from annotator.reports.exhibits import Chart, Exhibit, Point, Remark
from annotator.reports.grouping import UNAIDED
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL, WEIGHTED
from annotator.reports.tabs import common, levels
from annotator.reports.tabs.anchoring import FEWEST, Contrast, agreement_contrast
from annotator.reports.tabs.common import COEFFICIENTS, MEASURES
from assertion.scoring import Level
from assertion.scoring.units import YES
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation
from assertion.stats.agreement import Agreement

MOST_AGREEMENTS, MOST_LABELS = 6, 12  # in the chart; the tables have them all
AGREEMENT = "Agreement runs from 0 for chance to 1 for perfect."
F1 = (
    "F1 is 1 when a label is never missed and never given wrongly; "
    "its n counts the mentions that have the label or were given it."
)
SHARES = (
    "PPV and NPV: how often the algorithm is right when it says positive, and when it says negative. "
    "Sensitivity and specificity: the shares of the real positives, and of the real negatives, that it gets right."
)


class Finding(NamedTuple):
    subject: str
    sentence: str
    points: list[Point]
    legend: str


def exhibits(report: Report) -> Iterator[Exhibit]:
    """In a study of concepts or answers, the algorithm's sentence comes before the raters'."""
    report = report.on_own()
    parts = (_of_system, _of_raters) if report.by_target else (_of_raters, _of_system)
    if findings := [finding for part in parts if (finding := part(report))]:
        yield Remark("headline", "The finding", "\n\n".join(each.sentence for each in findings))
        title = capfirst(", and ".join(each.subject for each in findings))
        points = [point for each in findings for point in each.points]
        legend = " ".join(each.legend for each in findings)
        yield Chart("headline-chart", title, legend, "Estimate", points)


def agreements(report: Report) -> dict[str, Agreement]:
    """The raters' agreement on each attribute, on each question, and on the concepts."""
    ratings = report.ratings
    choices = {common.choice_name(name): each.agreement for name, each in ratings.choices.items()}
    return {name: ratings.agreement(name) for name in ratings.attributes} | choices


def _of_raters(report: Report) -> Finding | None:
    agreed = {name: each for name, each in agreements(report).items() if each.n}
    if not agreed:
        return None
    question = levels.chosen(report).target.question if report.by_target and report.targets else ""
    names = sorted(agreed, key=lambda name: name != question)[:MOST_AGREEMENTS]
    raters, leading = agreed[names[0]], report.ratings.leading
    asked = any(each.name == names[0] for each in report.schema.questions)
    size = counted(raters.n, "item" if asked else "mention")
    sentence = (
        f"The raters agreed on {names[0]} {_percent(raters.coefficient('observed'), interval=False)} of the time "
        f"({size}; {COEFFICIENTS[leading]} {_coefficient(raters.coefficient(leading))}"
        f"{_without_suggestions(report, names[0])}){_on_spans(report)}."
    )
    points = [Point(f"Raters: {COEFFICIENTS[leading]}", name, agreed[name].coefficient(leading)) for name in names]
    defined = [point for point in points if point.estimate.value is not None]
    return Finding("how well the raters agree", sentence, defined or points[:1], AGREEMENT)


def _without_suggestions(report: Report, name: str) -> str:
    """The raters' unaided agreement, if suggestions clearly raised it."""
    if name in report.ratings.attributes and (contrast := agreement_contrast(report, name)[0]).flattered:
        return f"; but only {_figure(contrast.unaided, '.2f', interval=False)} without suggestions"
    return ""


def _on_spans(report: Report) -> str:
    """Kappa counts only the mentions that two raters marked, so alone it would hide those that only one did."""
    shared = report.ratings.compared.finding(report.ratings.marking).f1()
    if shared.value in (None, 1):
        return ""
    return f", and on which words to mark {_percent(shared, interval=False)} of the time"


def _of_system(report: Report) -> Finding | None:
    if not report.by_target:
        only_answers = report.lineup.own.answers and not report.lineup.own.listed and not report.options.algorithm
        if not only_answers and (finding := _of_labels(report)):
            return finding
        if not (answers := report.levels.answers):
            return None
        scored = (each for each in answers if report.levels.predicts(report.lineup.own, each))
        report = report.on(concept=next(scored, answers[0]).key)
    return None if levels.lack(report) else _of_target(levels.chosen(report))


def _of_labels(report: Report) -> Finding | None:
    gold, system = report.gold, report.system
    attributes = gold.predicted(system)
    if not attributes:
        return None
    attribute, view, end_to_end = report.schema[attributes[0]], next(iter(gold.views)), gold.end_to_end(system)
    if view == ALL and any(_flattered(report, name) for name in attributes):
        view = UNAIDED
    views = gold.scores(system, attribute.name)
    basis, caution = _basis(report, view, counted(views[view].n, "gold mention")), _suggested(report)
    if view == UNAIDED:
        caution = "; the rest are left out, since suggestions clearly raised its score"
    if end_to_end:
        label = attribute.values.index(attribute.default or attribute.values[0])
        among = ", among the fixed mentions," * bool(gold.fixed)
        result = f"found those labelled “{attribute.values[label]}”{among} {_ppv_and_sensitivity(views[view], label)}"
    else:
        result = f"got {attribute.name} right for {_percent(views[view].accuracy())}"
        # Suggestions can flatter an algorithm by less than the test detects, so the unaided score is given too.
        if view == ALL and UNAIDED in views and views[UNAIDED].n >= FEWEST:
            unaided = _percent(views[UNAIDED].accuracy(), interval=False)
            caution = f", and for {unaided} of the {views[UNAIDED].n:,} that were rated without suggestions"
    group = f"{common.scored_name(report, system)}: {f'{view} ' * (view != ALL)}F1 for each label"
    points = [
        Point(group, common.label_name(report, name, value), f1)
        for name in attributes
        for code, value in enumerate(report.schema[name].values)
        if (f1 := gold.scores(system, name)[view].measure("f1", code)).value is not None
    ]
    subject = f"how well {system.name} labels{common.of_part(report)}"
    return Finding(subject, f"{basis}, “{system.name}” {result}{caution}.", points[:MOST_LABELS], F1)


def _flattered(report: Report, attribute: str) -> bool:
    if not report.gold.has_unaided:
        return False
    return Contrast.of(*(side.accuracy() for side in report.gold.by_arm(report.system, attribute))).flattered


def _suggested(report: Report) -> str:
    """A warning, if raters saw this same algorithm's suggestions while making the gold."""
    tasks, gold = report.ratings.tasks, report.gold
    aided = gold.chosen & (report.ratings.per_item(tasks["suggested_by"] == report.system.name) > 0)
    if not aided.any():
        return ""
    share = f"{int(aided.sum()):,} of {counted(int(gold.chosen.sum()), 'item')}"
    return f"; raters saw its suggestions on {share}, which may flatter it"


def _of_target(report: Report) -> Finding | None:
    system, target = report.system, report.target
    if not report.levels.predicts(system, target):
        return None
    level = target.counted_by(report.level)
    scored = report.levels.scores(system, target, level)
    view, scores = next(iter(scored.views.items()))
    basis = _basis(report, view, counted(scores.n, "gold mention" if level == Level.MENTION else level))
    given = "" if target.question or report.levels.end_to_end(system) else ", given the gold's spans,"
    name = f"“{target.name}”" if target.question else target.name
    caution = "" if target.question else _suggested(report)
    sentence = f"{basis}, “{system.name}”{given} found {name} {_ppv_and_sensitivity(scores, YES)}{caution}."
    if scored.not_judged:
        sentence += f" That leaves out {counted(scored.not_judged, level)} whose result raters could not check."
    group = f"{system.name} on {target.name}, by {level}{', weighted' * (view == WEIGHTED)}"
    measures = {each: scores.measure(each, YES) for each in ("ppv", "sensitivity", "specificity", "npv")}
    points = [Point(group, MEASURES[each], value) for each, value in measures.items()]
    return Finding(f"how well {system.name} finds {target.name}{common.of_part(report)}", sentence, points, SHARES)


def _basis(report: Report, view: str, size: str) -> str:
    size += "" if report.part == ALL else f" of the {report.part} part"
    if view == WEIGHTED:
        return f"On a sample of {size}, weighted to the whole study"
    size += " that were rated without suggestions" * (view == UNAIDED)
    return f"On {size}{', not weighted to the whole study' * report.record.needs_weights}"


def _ppv_and_sensitivity(scores: Evaluation, label: int) -> str:
    ppv, sensitivity = (scores.measure(name, label) for name in ("ppv", "sensitivity"))
    return "with " + " and ".join(
        f"no estimate of {name}, as {each.reason}," if each.value is None else f"a {name} of {_percent(each)}"
        for name, each in [("PPV", ppv), ("sensitivity", sensitivity)]
    ).removesuffix(",")


def _coefficient(estimate: Estimate) -> str:
    """The value and its interval with no brackets, since it is put inside brackets."""
    return _figure(estimate, ".2f").replace(" (", ", ").removesuffix(")")


def _percent(estimate: Estimate, *, interval: bool = True) -> str:
    return _figure(estimate, ".1%", interval=interval)


def _figure(estimate: Estimate, form: str, *, interval: bool = True) -> str:
    if estimate.value is None:
        return f"undefined, as {estimate.reason}"
    if estimate.low is None or not interval:
        return format(estimate.value, form)
    return f"{estimate.value:{form}} (95% CI {estimate.low:{form}} to {estimate.high:{form}})"
