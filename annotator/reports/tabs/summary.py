"""What a study lead wants first: do the raters agree, and how good is the study's algorithm?"""

from collections.abc import Iterator
from dataclasses import replace

from annotator.corpus.models import Split
from annotator.reports.exhibits import Cell, Exhibit, Remark, Table
from annotator.reports.reporting import Report
from annotator.reports.tabs import common, headline, levels
from annotator.reports.tabs.agreement import TALK, choice_notes, choice_rows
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
    yield from headline.exhibits(report)
    agreed = any(each.n for each in headline.agreements(report).values())
    if remark := levels.lack(report) if report.by_target else _lack(report):
        yield remark
    if not agreed:
        yield common.NO_OVERLAP
    tables = [] if remark else [*(levels.summary(report.on_own()) if report.by_target else of_labels(report))]
    if agreed:
        tables.append(agreement_table(report))
        if len(report.ratings.names) > 2 and 0 < len((pairs := pairs_table(report)).rows) <= MOST_PAIRS:
            tables.append(pairs)
    yield from (replace(table, folded=True) for table in tables)


def _lack(report: Report) -> Remark | None:
    return None if report.gold.attributes or report.levels.answers else common.no_gold(report)


def of_labels(report: Report) -> Iterator[Table]:
    if report.gold.attributes:
        yield from (scores_table(report, end_to_end=each) for each in report.scorings)
        if report.shown(report.systems) != report.shown(report.loaded):
            yield replace(
                scores_table(report.on(part=Split.TEST.value), end_to_end=False),
                key="f1-test-part",
                title="With the study's rule sets and models, on the test part",
                meaning="They may have been tuned on the development part, so they are scored on the test part. Every "
                "algorithm here is scored on that same part.",
            )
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
    ratings, compared = report.ratings, headline.agreements(report)
    kappas = [each.pairs() for each in compared.values()]
    named = {pair: sorted(ratings.names[rater] for rater in pair) for each in kappas for pair in each}
    rows: list[list[Cell]] = [
        [" and ".join(named[pair]), *(each.get(pair) for each in kappas)]
        for pair in sorted(named, key=named.__getitem__)
    ]
    meaning = "Agreement beyond chance, from 0 for none to 1 for perfect."
    return Table("pairs", "Cohen's kappa for each pair", meaning, ["Raters", *compared], rows, advice=TALK)


def scores_table(report: Report, *, end_to_end: bool) -> Table:
    gold, systems = report.gold, report.systems_scored(end_to_end=end_to_end)
    labels = [(name, *label) for name in gold.attributes for label in enumerate(report.schema[name].values)]
    first = next(iter(gold.views))

    def f1(scores: Evaluation, code: int, view: str) -> Cell:
        return scores.measure("f1", code) if scores.predicts else NOT_PREDICTED if view == first else None

    rows: list[list[Cell]] = [
        [system.name, view, *(f1(gold.scores(system, name)[view], code, view) for name, code, _ in labels)]
        for system in systems
        for view in gold.views
    ]
    sizes = common.gold_sizes(report, [(name, code) for name, code, _ in labels])
    rows += [[common.GOLD_MENTIONS, view, *each] for view, each in sizes.items()]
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
        if "status" in gold.attributes and any(each.name in ("baseline", "negex") for each in systems):
            notes.append("baseline and negex say only absent or present, so they miss every ambiguous mention.")
    return in_views(Table(*about, columns, rows, headings=2, notes=notes))
