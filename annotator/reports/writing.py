"""The whole report at once: as one HTML file that needs nothing else, or as plain text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.reports.exhibits import Chart, Exhibit, Remark, Table
from annotator.reports.exhibits.pages import present
from annotator.reports.quoting import Example, Sentences
from annotator.reports.reporting import Report
from annotator.reports.tabs import TABS, accuracy, agreement, levels
from annotator.reports.tabs.caveats import caveats
from assertion.exhibits import as_text
from assertion.scoring import Level

STYLES = ["common/base.css", "common/labels.css", "reports/exhibits.css", "reports/document.css"]
MOST_COLUMNS, COLUMNS_A_PIECE = 11, 6
EXAMPLES = 20  # for each attribute


def html_report(report: Report) -> str:
    """One that is `quoting` adds the terms, and a sample of the development part's errors in their sentences."""
    with_text, report = report.quoting, report.on()
    report.naming = with_text
    chapters: list[tuple[str, list[dict[str, Any]]]] = []
    for title, exhibits in _chapters(report):
        if kept := [piece for each in exhibits for piece in _for_paper(each)]:
            # The same table occurs for several algorithms, and an id must not.
            keyed = [replace(each, key=f"{each.key}-{len(chapters)}-{index}") for index, each in enumerate(kept)]
            chapters.append((title, [present(each) for each in _explained_once(keyed)]))
    context = {
        "study": report.study,
        "made": timezone.now(),
        "style": SafeString("\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLES)),
        "caveats": caveats(report),
        "chapters": chapters,
        "with_text": with_text,
        "errors": list(_errors(report)) if with_text else [],
    }
    audit(report.access, "exported report", "with note text" if with_text else "without note text")
    return render_to_string("reports/document.html", context)


def text_report(report: Report) -> str:
    """The summary, every attribute's agreement, and every algorithm's scores."""
    exhibits = list(TABS["summary"].exhibits(report))
    exhibits += [agreement.coefficients_table(each) for each in _agreed(report)]
    if report.by_target:
        exhibits += _by_target(report)
    else:
        exhibits += [accuracy.labels_table(each) for each in _scored(report)]
    tables = [as_text(each) for each in _explained_once(exhibits) if not isinstance(each, Chart)]
    heading = [report.study.name, *caveats(report), "Under each estimate is its 95% interval."]
    return "\n\n\n".join(["\n".join(heading), *tables])


def _for_paper(exhibit: Exhibit) -> Iterator[Exhibit]:
    """Advice on an empty page is dropped, and a table that is too wide for a page is cut into several."""
    if isinstance(exhibit, Table) and len(exhibit.columns) > MOST_COLUMNS:
        headings = range(exhibit.headings)
        for block in chunks(range(exhibit.headings, len(exhibit.columns)), COLUMNS_A_PIECE):
            filled = [row for row in exhibit.rows if any(row[index] is not None for index in block)]
            columns = [exhibit.columns[index] for index in (*headings, *block)]
            yield replace(exhibit, columns=columns, rows=[[row[i] for i in (*headings, *block)] for row in filled])
    elif not (isinstance(exhibit, Remark) and exhibit.empty):
        yield exhibit


def _explained_once(exhibits: Iterable[Exhibit]) -> Iterator[Exhibit]:
    """A note stays under the first table that has it."""
    seen: set[str] = set()
    for each in exhibits:
        if isinstance(each, Table):
            yield replace(each, notes=[note for note in each.notes if note not in seen])
            seen.update(each.notes)
        else:
            yield each


def _agreed(report: Report) -> list[Report]:
    return [report.on(attribute=name) for name in report.ratings.attributes if report.ratings.agreement(name).n]


def _scored(report: Report) -> Iterator[Report]:
    """For each attribute, and each algorithm that predicts it."""
    for attribute in report.gold.attributes:
        for system in report.loaded:
            each = report.on(attribute=attribute, algorithm=system.name)
            if each.gold.predicts(system, attribute):
                yield each


def _by_target(report: Report) -> Iterator[Table]:
    """What the summary lacks: every algorithm on its concept, and the other imported runs on every concept."""
    if not levels.lack(report):
        report = levels.chosen(report)
        yield from levels.systems_tables(report)
        for run in (each for each in report.scorers if each.imported and each != report.system):
            if any(report.levels.predicts(run, target) for target in report.targets):
                yield levels.targets_table(report.on(algorithm=run.name))


def _chapters(report: Report) -> Iterator[tuple[str, Iterable[Exhibit]]]:
    yield "", TABS["methods"].exhibits(report)
    yield "Summary", TABS["summary"].exhibits(report)
    if report.by_target:
        yield f"Algorithms by {report.level}", _by_target(report)
    report = report.on(level=Level.MENTION, concept="")
    attributes = [report.on(attribute=name) for name in report.gold.attributes]
    spans = [agreement.spans_table(report)] if report.ratings.marking.any() else []
    spans += [agreement.choices_table(report)] if report.ratings.choices else []
    yield "Agreement", [*(exhibit for each in _agreed(report) for exhibit in agreement.of_attribute(each)), *spans]
    for each in attributes:
        details = [
            one
            for scored in _scored(report)
            if scored.attribute == each.attribute
            for one in accuracy.of_system(scored)
        ]
        yield f"Algorithms on {each.attribute}", [*accuracy.overall_tables(each), accuracy.labels_chart(each), *details]
    yield "Negation, as in the 2001 NegEx paper", TABS["negation"].exhibits(report)
    yield "Concept finding", TABS["finding"].exhibits(report)
    yield (
        "Two algorithms compared",
        [one for each in attributes for one in islice(TABS["comparison"].exhibits(each), 2)],
    )
    yield "Anchoring", TABS["anchoring"].exhibits(report)
    if len(set(report.gold.mentions["section"])) > 1:
        yield "By section", TABS["breakdowns"].exhibits(attributes[0]) if attributes else []


def _errors(report: Report) -> Iterator[tuple[str, int, list[Example]]]:
    for attribute in report.gold.attributes:
        if report.gold.predicts(report.system, attribute):
            errors = Sentences(report.on(attribute=attribute), {"cell": "wrong"}, test=False)
            yield errors.title, len(errors), errors[:EXAMPLES]
