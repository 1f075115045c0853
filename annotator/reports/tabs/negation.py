"""The five tables of the 2001 NegEx paper, for this study."""

from collections.abc import Iterator

import numpy as np

from annotator.adjudication.systems import System
from annotator.reports.exhibits import Cell, Exhibit, Remark, Table
from annotator.reports.grouping import Facet
from annotator.reports.reporting import GOLD_SPANS, Report
from annotator.reports.scoring import ALL, WEIGHTED
from annotator.reports.tabs import common
from annotator.reports.tabs.common import COUNTS, MEASURES, VIEW, count, in_views
from annotator.studies.presets import NEGEX
from assertion.papers.negex_repeats import ABSENT
from assertion.stats import MISSING
from assertion.stats.accuracy import Evaluation

FREQUENT, MOST_TERMS, MOST_PHRASES = 10, 40, 60
GROUP_COLUMNS = ["Group 1: with a phrase", "Group 2: without", "All sentences"]
NOT_ASKED = Remark("no-status", "This study doesn't ask for status", "So it has no negation to score.", empty=True)


def chosen(report: Report) -> Report:
    """The paper's own algorithm is the default in a study made from its preset."""
    default = "negex" if report.record.design["preset"] == NEGEX else report.system.name
    return report.on(attribute="status", algorithm=report.options.algorithm or default, scoring=GOLD_SPANS)


def exhibits(report: Report) -> Iterator[Exhibit]:
    report = chosen(report)
    if "status" not in report.gold.attributes:
        yield common.no_gold(report) if "status" in report.schema.names else NOT_ASKED
        return
    yield distribution_table(report)
    yield performance_table(report, report.known["baseline"], 2)
    yield performance_table(report, report.system, 3)
    if report.gold.predicts(report.system, "status"):
        yield phrases_table(report)
        yield terms_table(report)


def _by_group(report: Report, scores: Evaluation) -> list[tuple[Evaluation, dict[str, str]]]:
    """For each of GROUP_COLUMNS, the scores, and the query terms that select its mentions."""
    facet = report.gold_facet("group")
    parts = scores.by(facet.codes)
    groups = [parts.get(code) or scores.where(facet.codes == code) for code in range(len(facet.names))]
    return [*((part, facet.query("group", code)) for code, part in enumerate(groups)), (scores, {})]


def _groups_note(report: Report) -> str:
    negating, other = report.gold.group_sizes
    return (
        f"Of the sentences with a gold mention, {negating:,} hold one of NegEx's negation phrases (group 1) "
        f"and {other:,} do not (group 2)."
    )


def distribution_table(report: Report) -> Table:
    views = report.gold.scores(report.system, "status")
    columns = _by_group(report, views[ALL])
    shares = {"Share": views[ALL], **({"Weighted share": views[WEIGHTED]} if WEIGHTED in views else {})}
    rows: list[list[Cell]] = [
        [
            value,
            *(count(report, int(part.confusion[code].sum()), gold=value, **query) for part, query in columns),
            *(scores.share(code) for scores in shares.values()),
        ]
        for code, value in enumerate(report.values)
    ]
    rows.append(["Total", *(count(report, part.n, **query) for part, query in columns), *[None] * len(shares)])
    notes = [_groups_note(report)]
    if report.gold.merges:
        notes.append("A term that is repeated in a sentence, and rated differently, counts as ambiguous each time.")
    return Table(
        "table-1",
        "Table 1. The gold's ratings",
        "How many mentions are present, absent and ambiguous. Shares are percentages of all sentences' mentions.",
        ["Rating", *GROUP_COLUMNS, *shares],
        rows,
        notes=notes,
        percent=True,
    )


def performance_table(report: Report, system: System, number: int) -> Table:
    views = {view: _by_group(report, scores) for view, scores in report.gold.scores(system, "status").items()}
    rows: list[list[Cell]] = [
        [title, view, *(part.measure(name, ABSENT) for part, _ in columns)]
        for name, title in MEASURES.items()
        if name != "f1"
        for view, columns in views.items()
    ]
    tallies = [common.counts(report, part, ABSENT, algorithm=system.name, **query) for part, query in views[ALL]]
    rows += [[name, ALL, *cells] for name, *cells in zip(COUNTS, *tallies, strict=True)]
    return in_views(
        Table(
            f"table-{number}",
            f"Table {number}. Performance of {system.name}",
            "Absent against not absent, which takes in present and ambiguous. In percent, on the gold's spans.",
            ["Measure", VIEW, *GROUP_COLUMNS],
            rows,
            headings=2,
            notes=[
                _groups_note(report),
                *common.MEASURE_MEANINGS,
                common.COUNTS_MEANING,
                *common.scoring_notes(report, [system]),
            ],
            percent=True,
        )
    )


def phrases_table(report: Report) -> Table:
    system = report.system
    views, phrases = report.gold.scores(system, "status"), report.gold.phrases(system)
    negated = Facet(np.where(views[ALL].predicted == ABSENT, phrases.codes, MISSING), phrases.names)
    parts = common.groups(views, negated)
    commonest = sorted(parts, key=lambda code: -parts[code][ALL].n)[:MOST_PHRASES]
    ranked = sorted(commonest, key=lambda code: -(parts[code][ALL].measure("ppv", ABSENT).value or 0))
    # Built-in cues come from a lexicon, but an imported run's cues may be any words of the note.
    named = report.quoting or not system.stored
    rows: list[list[Cell]] = []
    for rank, code in enumerate(ranked, 1):
        for view, part in parts[code].items():
            query = {"algorithm": system.name, "view": view, **phrases.query("phrase", code)}
            times = count(report, part.n, said="absent", **query)
            wrong = common.counts(report, part, ABSENT, **query)[1]
            name = phrases.names[code] if named else f"Phrase {rank}"
            rows.append([name, view, part.measure("ppv", ABSENT), times, wrong])
    return in_views(
        Table(
            "table-4",
            f"Table 4. PPV of the negation phrases of {system.name}",
            "Of the mentions that each phrase negated, the percentage that the gold has as absent.",
            ["Negation phrase", VIEW, "PPV", "Times used", "False positives"],
            rows,
            headings=2,
            notes=[f"These are the {MOST_PHRASES} most used of {len(parts):,} phrases."] * (len(parts) > MOST_PHRASES),
            percent=True,
        )
    )


def terms_table(report: Report) -> Exhibit:
    system, terms = report.system, report.gold_facet("term")
    title = f"Table 5. Mistakes of {system.name} on frequent terms"
    frequent = report.gold.scores(system, "status")[ALL].frequent_errors(terms.codes, ABSENT, at_least=FREQUENT)
    if not frequent:
        return Remark("table-5", title, f"No term occurs {FREQUENT} times in the gold yet.")
    rows: list[list[Cell]] = []
    for rank, (code, tally) in enumerate(list(frequent.items())[:MOST_TERMS], 1):
        if report.quoting:
            query = {"algorithm": system.name, "label": "absent", **terms.query("term", code)}
            errors = count(report, tally.fp, cell="fp", **query), count(report, tally.fn, cell="fn", **query)
            rows.append([terms.names[code], count(report, sum(tally), **query), *errors])
        else:
            rows.append([f"Term {rank}", sum(tally), tally.fp, tally.fn])
    notes = [f"These are the first {MOST_TERMS} of {len(frequent):,} terms."] * (len(frequent) > MOST_TERMS)
    return Table(
        "table-5",
        title,
        f"Terms that occur at least {FREQUENT} times, those most often wrong about “absent” first.",
        ["Term", "Occurrences", "False positives", "False negatives"],
        rows,
        notes=notes + ["The terms are withheld, since they quote the notes."] * (not report.quoting),
    )
