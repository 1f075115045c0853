"""Two algorithms on the same gold."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Chart, Count, Exhibit, PValue, Remark, Table
from annotator.reports.grouping import UNAIDED
from annotator.reports.reporting import GOLD_SPANS, Report
from annotator.reports.scoring import ALL, WEIGHTED
from annotator.reports.tabs import common, levels
from annotator.reports.tabs.common import MEASURES, VIEW, count, in_views
from assertion.scoring.units import YES
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation
from assertion.stats.comparison import difference, paired_test

P_MEANING = (
    "p: the chance of so large a difference if the two were equally good, by a two-sided paired test over clusters. "
    "It is not corrected for multiple comparisons."
)

Pairs = dict[str, tuple[Evaluation, Evaluation]]  # by view


class Subject(NamedTuple):
    """What two algorithms are compared on: an attribute, a concept or an answer."""

    key: str
    name: str
    unit: str
    labels: dict[int, str]
    counter: Callable[..., Count]


def exhibits(report: Report) -> Iterator[Exhibit]:
    if report.by_target:
        yield from _of_target(report)
        return
    report = report.on(scoring=GOLD_SPANS)  # a paired test needs both on the same mentions
    gold, attribute, systems = report.gold, report.attribute, (report.system, report.other)
    if attribute not in gold.attributes:
        yield common.no_gold(report)
    elif remark := _lack(report, attribute, [gold.predicts(system, attribute) for system in systems]):
        yield remark
    else:
        first, second = (gold.scores(system, attribute) for system in systems)
        subject = Subject(attribute, attribute, "mention", dict(enumerate(report.values)), partial(count, report))
        yield from _compared(report, {view: (first[view], second[view]) for view in first}, subject)


def _of_target(report: Report) -> Iterator[Exhibit]:
    if remark := levels.lack(report):
        yield remark
        return
    report = levels.chosen(report)
    target, systems = report.target, (report.system, report.other)
    if not all(map(report.levels.end_to_end, systems)):  # both must be scored in the same way
        report = report.on(scoring=GOLD_SPANS)
    if remark := _lack(report, target.name, [report.levels.predicts(system, target) for system in systems]):
        yield remark
    else:
        counting = partial(levels.count, report, target=target)
        subject = Subject("concept", target.name, target.counted_by(report.level), {YES: target.name}, counting)
        yield from _compared(report, report.levels.paired(systems, target, report.level), subject)


def _lack(report: Report, subject: str, predicting: list[bool]) -> Remark | None:
    silent = [each.name for each, does in zip((report.system, report.other), predicting, strict=True) if not does]
    if not silent and report.system != report.other:
        return None
    title = f"{silent[0]} does not predict {subject}" if silent else "These are the same algorithm"
    return Remark("no-comparison", title, "Choose another algorithm, or something else to compare.", empty=True)


def _compared(report: Report, pairs: Pairs, subject: Subject) -> Iterator[Exhibit]:
    yield verdict(report, pairs, subject)
    yield tests_table(report, pairs, subject)
    yield from differences(report, pairs, subject)


def verdict(report: Report, pairs: Pairs, subject: Subject) -> Remark:
    names, label = (report.system.name, report.other.name), None if len(subject.labels) > 1 else YES

    def finding(first: Evaluation, second: Evaluation) -> str:
        gap = difference(first.accuracy(label), second.accuracy(label))
        p_value = paired_test(first, second, label).p_value
        if gap.value is None or p_value is None:
            return f"there are no {subject.unit}s to compare them on"
        p = str(PValue(p_value))
        figures = f"the difference in accuracy is {gap}, p {p if p.startswith('<') else f'= {p}'}"
        if p_value >= 0.05:
            return f"neither is clearly right more often: {figures}"
        return f"{names[gap.value < 0]} is right more often: {figures}"

    if reason := pairs[ALL][0].unmeasured.get("accuracy"):
        words = f"Their accuracy can't be compared, as {reason}."
    elif WEIGHTED in pairs:  # the paired test has no weights, and the sample may be rich in one algorithm's errors
        gap = difference(*(each.accuracy(label) for each in pairs[WEIGHTED]))
        better = f"{names[gap.sign < 0]} is" if gap.sign else "neither is clearly"
        words = f"Weighted to the whole study, {better} right more often: the difference in accuracy is {gap}."
    else:
        words = f"On the gold's {counted(pairs[ALL][0].n, subject.unit)}, {finding(*pairs[ALL])}."
        if UNAIDED in pairs:
            words += f" On the unaided gold alone, {finding(*pairs[UNAIDED])}."
    return Remark(f"verdict-{subject.key}", f"{names[0]} against {names[1]}, on {subject.name}", words)


def tests_table(report: Report, pairs: Pairs, subject: Subject) -> Table:
    one, another = report.system.name, report.other.name
    testing = WEIGHTED not in pairs
    rows: list[list[Cell]] = []
    for code, label in [*[(None, "All labels")] * (len(subject.labels) > 1), *subject.labels.items()]:
        for view, (first, second) in pairs.items():
            accuracies = first.accuracy(code), second.accuracy(code)
            test = paired_test(first, second, code)
            query = {"cell": "only", "view": view, "label": "" if code is None or report.by_target else label}
            tested: list[Cell] = [
                subject.counter(len(test.only_first), algorithm=one, other=another, **query),
                subject.counter(len(test.only_second), algorithm=another, other=one, **query),
                Estimate.undefined(str(test.reason)) if test.p_value is None else PValue(test.p_value),
            ]
            rows.append([label, view, *accuracies, difference(*accuracies), *tested[: 2 + testing]])
    return in_views(
        Table(
            f"paired-{subject.key}",
            f"Accuracy of {one} and {another} on {subject.name}",
            f"The share of {subject.unit}s that each gets right"
            + ("." if report.by_target else ": over all labels, and for each label against the rest."),
            ["Label", VIEW, one, another, "Difference", f"Only {one} right", f"Only {another} right", *["p"] * testing],
            rows,
            headings=2,
            notes=[
                P_MEANING if testing else "There is no p, since the paired test can't weight a sample.",
                *(
                    [levels.scoring_meaning(end_to_end=report.levels.end_to_end(report.system))]
                    * (not report.target.question)
                    if report.by_target
                    else common.scoring_notes(report, [report.system, report.other])
                ),
            ],
        )
    )


def differences(report: Report, pairs: Pairs, subject: Subject) -> Iterator[Exhibit]:
    gaps: dict[str, dict[str, dict[str, Estimate]]] = {
        label: {
            view: {name: difference(first.measure(name, code), second.measure(name, code)) for name in MEASURES}
            for view, (first, second) in pairs.items()
        }
        for code, label in subject.labels.items()
    }
    which = f"{report.system.name} minus {report.other.name}"
    meaning = f"Above 0, {report.system.name} is the better. If an interval includes 0, the difference may be chance."
    points = [
        point
        for label, views in gaps.items()
        for point in common.points("", label, {view: measures["f1"] for view, measures in views.items()})
    ]
    yield Chart(
        f"f1-gap-{subject.key}",
        f"F1 of {which}, on {subject.name}",
        meaning,
        "Difference in F1",
        points,
        differences=True,
    )
    rows: list[list[Cell]] = [
        [label, view, *measures.values()] for label, views in gaps.items() for view, measures in views.items()
    ]
    columns, notes = (
        ["Label", VIEW, *MEASURES.values()],
        levels.MEANINGS[1:] if report.by_target else [*common.MEASURE_MEANINGS, common.F1_MEANING],
    )
    title = f"Every measure of {which}, on {subject.name}"
    yield in_views(Table(f"gaps-{subject.key}", title, meaning, columns, rows, headings=2, notes=notes, folded=True))
