"""What a study lead wants first: do the raters agree, and how good is each algorithm?"""

from collections.abc import Iterator
from dataclasses import replace

from annotator.corpus.models import Split
from annotator.reports.exhibits import Cell, Chart, Exhibit, Table
from annotator.reports.reporting import Report
from annotator.reports.tabs import common, levels
from annotator.reports.tabs.agreement import choice_notes, choice_rows
from annotator.reports.tabs.common import (
    COEFFICIENT_MEANINGS,
    COEFFICIENTS,
    MOST_PAIRS,
    NOT_PREDICTED,
    VIEW,
    in_views,
    rated,
)
from assertion.stats.accuracy import Evaluation


def exhibits(report: Report) -> Iterator[Exhibit]:
    ratings = report.ratings
    agreed = any(
        each.n
        for each in [*map(ratings.agreement, ratings.attributes), *(c.agreement for c in ratings.choices.values())]
    )
    if report.by_target:
        yield from levels.summary(report)
    if agreed:
        yield agreement_table(report)
    if not report.by_target:
        yield from of_labels(report)
    if not agreed:
        yield common.NO_OVERLAP
    elif len(ratings.names) > 2 and 0 < len((pairs := pairs_table(report)).rows) <= MOST_PAIRS:
        yield pairs


def of_labels(report: Report) -> Iterator[Exhibit]:
    if report.gold.attributes:
        yield from scores_tables(report)
        if report.systems != report.loaded:
            yield replace(
                scores_table(report.on(part=Split.TEST.value), end_to_end=False),
                key="f1-test-part",
                title="With the study's own algorithms, on the test part",
                meaning="Rule sets and models were made from the development part, so only the test part can judge "
                "them. Every algorithm here is scored on that same part.",
            )
        yield scores_chart(report.on(attribute=report.gold.attributes[0]))
    elif not report.levels.answers:
        yield common.no_gold(report)
    yield from levels.beside_labels(report, concepts=False)


def agreement_table(report: Report) -> Table:
    ratings = report.ratings
    names = [ratings.leading, "gwet_ac1", "observed"]
    rows: list[list[Cell]] = []
    for attribute in ratings.attributes:
        raters = ratings.agreement(attribute)
        shared = rated(report, raters.n, attribute=attribute)
        disputed = rated(report, raters.disputed, attribute=attribute, cell="disputed")
        rows.append([attribute, *map(raters.coefficient, names), shared, disputed])
    rows += choice_rows(report, names)
    notes = [*(COEFFICIENT_MEANINGS[name] for name in names), *choice_notes(report)]
    if ratings.leading != "cohen_kappa":
        notes.append("Alpha comes first because most pairs of raters share too few mentions for Cohen's kappa.")
    columns = [
        "Attribute" if ratings.attributes else "Question",
        *(COEFFICIENTS[name] for name in names),
        "Mentions" if ratings.attributes else "Items",
        "Disagreed on",
    ]
    units = "mentions" if ratings.attributes else "items"
    meaning = f"On the {units} that two or more raters labelled, each before seeing anyone else's answer."
    return Table("agreement", "How well the raters agree", meaning, columns, rows, notes=notes)


def pairs_table(report: Report) -> Table:
    ratings = report.ratings
    compared = {name: ratings.agreement(name) for name in ratings.attributes}
    compared |= {common.choice_name(name): each.agreement for name, each in ratings.choices.items()}
    kappas = [each.pairs() for each in compared.values()]
    named = {pair: sorted(ratings.names[rater] for rater in pair) for each in kappas for pair in each}
    rows: list[list[Cell]] = [
        [" and ".join(named[pair]), *(each.get(pair) for each in kappas)]
        for pair in sorted(named, key=named.__getitem__)
    ]
    meaning = "Agreement beyond chance, from 0 for none to 1 for perfect. A pair far below the rest should talk."
    return Table("pairs", "Cohen's kappa for each pair", meaning, ["Raters", *compared], rows)


def scores_tables(report: Report) -> Iterator[Table]:
    yield scores_table(report, end_to_end=False)
    if report.systems_scored(end_to_end=True):
        yield scores_table(report, end_to_end=True)


def scores_table(report: Report, *, end_to_end: bool) -> Table:
    """On the gold's spans a default label scores high regardless, and is left to the Algorithms tab."""
    gold, systems = report.gold, report.systems_scored(end_to_end=end_to_end)
    labels = [
        (name, code, value)
        for name in gold.attributes
        for code, value in (enumerate(report.schema[name].values) if end_to_end else report.marked_labels(name))
    ]

    headline = next(iter(gold.views))

    def f1(scores: Evaluation, code: int, view: str) -> Cell:
        return scores.measure("f1", code) if scores.predicts else NOT_PREDICTED if view == headline else None

    rows: list[list[Cell]] = [
        [system.name, view, *(f1(gold.scores(system, name)[view], code, view) for name, code, _ in labels)]
        for system in systems
        for view in gold.views
    ]
    notes = [common.F1_MEANING, *common.scoring_notes(report, systems)]
    columns = ["Algorithm", VIEW, *(common.label_name(report, name, value) for name, _, value in labels)]
    if end_to_end:
        about = "f1-end-to-end", "How well each imported run finds and labels", common.END_TO_END_MEANING
    else:
        about = (
            "f1",
            "How well each algorithm labels",
            "F1 for each label, against the gold and on the gold's own spans.",
        )
        if "status" in gold.attributes:
            notes.append("baseline and negex say only absent or present, so they miss every ambiguous mention.")
    return in_views(Table(*about, columns, rows, headings=2, notes=notes))


def scores_chart(report: Report) -> Chart:
    code, label = report.marked_labels(report.attribute)[0]
    points = [
        point
        for system in report.systems_scored(end_to_end=False)
        if report.gold.predicts(system, report.attribute)
        for point in common.points(
            "",
            system.name,
            {view: scores.measure("f1", code) for view, scores in report.gold.scores(system, report.attribute).items()},
        )
    ]
    meaning = "Each line is a 95% interval. The Compare tab tests whether two algorithms differ."
    return Chart("f1-chart", f"F1 for “{label}”", meaning, "F1", points)
