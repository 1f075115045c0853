"""Scores by concept and by answer, for mentions, notes or patients. Several tabs show these."""

from collections.abc import Iterator, Sequence

from annotator.adjudication.systems import System
from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Chart, Count, Exhibit, Remark, Table
from annotator.reports.levels import Target
from annotator.reports.reporting import Report
from annotator.reports.tabs import common
from annotator.reports.tabs.common import COUNTS, MEASURES, VIEW, in_views, listed
from assertion.scoring import Level
from assertion.scoring.units import YES
from assertion.stats.accuracy import Evaluation

MOST_TARGETS = 40
NOTHING_TO_SCORE = Remark(
    "no-concepts",
    "No concept or question to score here",
    "Scores by note or patient need a term list that names the study's concepts, or a question about each note. "
    "A lead can add either.",
    empty=True,
)
MEANINGS = [
    common.COUNTS_MEANING,
    "Sensitivity (recall): of those that are positive in the gold, the share that the algorithm calls positive.",
    "Specificity: of those that are negative in the gold, the share that it calls negative.",
    "PPV (precision): of those that it calls positive, the share that are.",
    "NPV: of those that it calls negative, the share that are.",
    common.F1_MEANING,
]


def chosen(report: Report) -> Report:
    """Fill in the default concept and two algorithms: the study's own is preferred, and then imported runs."""
    if not report.targets:
        return report
    ranked = list(dict.fromkeys([*report.shown(report.scorers), *report.scorers]))
    named = report.known.get(report.options.algorithm)
    scored = (each for each in report.targets if report.levels.predicts(named or ranked[0], each))
    target = report.target if report.options.concept else next(scored, report.targets[0])
    ranked.sort(key=lambda each: not report.levels.predicts(each, target))
    system = named or ranked[0]
    other = report.options.other or next(each for each in ranked if each != system).name
    return report.on(concept=target.key, algorithm=system.name, other=other, part=report.part)


def lack(report: Report) -> Remark | None:
    if not report.gold.chosen.any():
        return common.no_gold(report)
    return None if report.targets else NOTHING_TO_SCORE


def summary(report: Report) -> Iterator[Table]:
    report = chosen(report)
    if report.levels.predicts(report.system, report.target):
        yield targets_table(report)
    if report.level != Level.MENTION:
        yield prevalence_table(report)


def accuracy(report: Report) -> Iterator[Exhibit]:
    if remark := lack(report):
        yield remark
        return
    report = chosen(report)
    if any(report.levels.predicts(report.system, each) for each in report.targets):
        yield targets_table(report)
        yield targets_chart(report)
    else:
        title = f"{report.system.name} does not answer the study's questions"
        yield Remark("not-predicted", title, "Import a system's answers as a run, to score them.", empty=True)
    yield from systems_tables(report)


def beside_labels(report: Report, *, concepts: bool) -> Iterator[Table]:
    """Extra tables for a page of scores by label: scores on questions and, if `concepts`, on each concept."""
    if concepts and report.record.concepts and report.gold.attributes and report.system in report.systems:
        yield targets_table(report, [each for each in report.targets if not each.question])
    for number, system in enumerate((each for each in report.shown(report.scorers) if each.answers), 1):
        if any(report.levels.predicts(system, each) for each in report.levels.answers):
            yield targets_table(report.on(algorithm=system.name), report.levels.answers, f"answers-{number}")


def count(report: Report, value: int, target: Target, **query: str) -> Count:
    """A count of mentions, notes or patients, with the query that lists their evidence."""
    about = {"of": "units", "attribute": "", "level": report.level.value, "concept": target.key}
    return common.count(report, value, **about, **query)


def figures(report: Report, scores: Evaluation, target: Target, **query: str) -> list[Cell]:
    """The cells of the COUNTS and MEASURES columns."""
    counts = [count(report, n, target, cell=cell, **query) for cell, n in scores.counts(YES)._asdict().items()]
    return [*counts, *(scores.measure(name, YES) for name in MEASURES)]


def targets_table(report: Report, targets: Sequence[Target] | None = None, key: str = "concepts") -> Table:
    system, levels = report.system, report.levels
    scored = [each for each in (report.targets if targets is None else targets) if levels.predicts(system, each)]
    shown = _first(report, scored)
    rows: list[list[Cell]] = [
        [target.name, view, *figures(report, scores, target, algorithm=system.name, view=view)]
        for target in shown
        for view, scores in levels.scores(system, target, report.level).views.items()
    ]
    kinds = listed(sorted({"answer" if each.question else "concept" for each in shown}, reverse=True))
    units = listed(sorted({each.counted_by(report.level) for each in shown}))
    finding = any(not each.question for each in shown)
    notes = [*MEANINGS, *definitions(report, shown), *_remarks(report, [system], shown), *_cut(shown, scored)]
    return in_views(
        Table(
            key,
            f"{system.name} on each {kinds}, by {units}{common.of_part(report)}",
            scoring_meaning(end_to_end=levels.end_to_end(system)) if finding else "Each answer against the others.",
            [kinds.replace("and", "or").capitalize(), VIEW, *COUNTS, *MEASURES.values()],
            rows,
            headings=2,
            notes=notes,
        )
    )


def systems_tables(report: Report) -> Iterator[Table]:
    """One table of the algorithms scored end to end, and another of those scored on the gold's spans."""
    target, levels = report.target, report.levels
    for end_to_end in True, False:
        systems = [
            system
            for system in report.shown(report.scorers)
            if levels.predicts(system, target) and (levels.end_to_end(system) or bool(target.question)) == end_to_end
        ]
        rows: list[list[Cell]] = [
            [system.name, view, *figures(report, scores, target, algorithm=system.name, view=view)]
            for system in systems
            for view, scores in levels.scores(system, target, report.level).views.items()
        ]
        if rows:
            yield in_views(
                Table(
                    "algorithms-end-to-end" if end_to_end else "algorithms-gold-spans",
                    f"Each algorithm on {target.name}, by {target.counted_by(report.level)}"
                    + ", on the gold's spans" * (not end_to_end)
                    + common.of_part(report),
                    "That answer against the others." if target.question else scoring_meaning(end_to_end=end_to_end),
                    ["Algorithm", VIEW, *COUNTS, *MEASURES.values()],
                    rows,
                    headings=2,
                    notes=[*MEANINGS, *definitions(report, [target]), *_remarks(report, systems, [target])],
                )
            )


def targets_chart(report: Report) -> Chart:
    system, levels = report.system, report.levels
    points = [
        point
        for target in _first(report, [each for each in report.targets if levels.predicts(system, each)])
        for view, scores in list(levels.scores(system, target, report.level).views.items())[:1]
        for name in ("ppv", "sensitivity")
        for point in common.points(target.name, MEASURES[name], {view: scores.measure(name, YES)})
    ]
    title = f"PPV and sensitivity of {system.name}, by {report.target.counted_by(report.level)}"
    return Chart("concepts-chart", title, "Each line is a 95% interval.", "Share", points)


def prevalence_table(report: Report) -> Table:
    rows: list[list[Cell]] = []
    for target in (shown := _first(report, report.targets)):
        view, scores = next(iter(report.levels.prevalence(target, report.level).views.items()))
        positive = count(report, scores.counts(YES).tp, target, cell="positive", view=view)
        rows.append([target.name, view, positive, scores.n, scores.share(YES)])
    columns = ["Concept or answer", VIEW, "Positive", f"{report.level}s with gold".capitalize(), "Prevalence"]
    meaning = f"The share of {report.level}s that are positive in the gold."
    notes = [*definitions(report, shown), *_cut(shown, report.targets)]
    return in_views(
        Table("prevalence", f"Prevalence, by {report.level}", meaning, columns, rows, headings=2, notes=notes)
    )


def definitions(report: Report, targets: Sequence[Target]) -> Iterator[str]:
    """What makes a mention, note or patient positive."""
    if any(not each.question for each in targets):
        excluded = [common.label_name(report, *label) for label in sorted(report.record.rule.excluded)]
        unless = f", unless it is labelled {listed(excluded, 'or')}" if excluded else ""
        yield f"A mention is positive for its concept{unless}."
        if report.level != Level.MENTION:
            yield f"A {report.level} is positive if any such mention is."
    if any(each.question for each in targets) and report.level == Level.PATIENT:
        yield "A patient has an answer if any of their notes has."


def scoring_meaning(*, end_to_end: bool) -> str:
    if end_to_end:
        return "End to end: the algorithm had to find the mentions itself, and label them."
    return "On the gold's spans: the algorithm had only to label the gold's mentions."


def _first(report: Report, targets: Sequence[Target]) -> list[Target]:
    return sorted(targets, key=lambda each: each.key != report.options.concept)[:MOST_TARGETS]


def _cut(shown: Sequence[Target], targets: Sequence[Target]) -> list[str]:
    return [f"These are the first {len(shown)} of {len(targets):,}."] * (len(shown) < len(targets))


def _remarks(report: Report, systems: Sequence[System], targets: Sequence[Target]) -> Iterator[str]:
    for name, target in {each.question or each.name: each for each in targets}.items():
        if size := int(report.levels.lacking(target).sum()):
            yield f"Left out for {name}, as it was not asked for there: {counted(size, 'item')}."
    for system in systems:
        if silent := report.levels.silent_notes(system):
            yield f"{system.name} says nothing of {counted(silent, 'note')} with gold, which counts as a no."
        if any(not each.question for each in targets):
            yield from common.unplaced_notes(report, system)
            if size := report.levels.uncoded(system):
                mentions = f"{counted(size, 'mention')} of {system.name}"
                yield f"{mentions} had no code and matched no term of the vocabulary, and so counted for no concept."
        for target in targets:
            if size := report.levels.scores(system, target, report.level).not_judged:
                yield (
                    f"Not judged for {target.name}: {counted(size, report.level)} that {system.name} calls positive "
                    "only where raters could not mark a mention."
                )
