"""The whole report at once: as one HTML file that needs nothing else, as Word, or as plain text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from textwrap import fill
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from annotator.adjudication.report_views import ReportView
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.reports.exhibits import Chart, Exhibit, Remark, Table
from annotator.reports.exhibits.pages import explained_once, present
from annotator.reports.keeping import late_warning, page_of, view_of
from annotator.reports.quoting import Example, Sentences
from annotator.reports.reporting import Report
from annotator.reports.tabs import TABS, accuracy, agreement, levels
from annotator.reports.tabs.caveats import caveats
from annotator.reports.tabs.common import main_rows, unaided_rows
from assertion.exhibits import TEXT_WIDTH, as_text
from assertion.scoring import Level

STYLES = ["common/base.css", "common/labels.css", "reports/exhibits.css", "reports/document.css"]
MOST_COLUMNS, COLUMNS_A_PIECE = 11, 6
EXAMPLES = 20  # for each attribute
EVERYTHING = "all"
INTERVALS = "Each estimate has its 95% interval."
MORE = f"For more, add --show and one of: {', '.join([*TABS, EVERYTHING])}."

Chapter = tuple[str, Iterable[Exhibit]]


def whole_report(report: Report) -> ReportView:
    """Every chapter. Concepts that are not on the study's list appear only if the report is `quoting`."""
    report = report.on()
    report.naming = report.quoting
    return _document("whole report", report, _chapters)


def write_up(report: Report) -> ReportView:
    """The methods, the finding and the tables that a paper needs. It names nothing from the notes."""
    report = report.on()
    report.quoting = report.naming = False
    return _document("write-up", report, _write_up)


def _document(name: str, report: Report, chapters: Callable[[Report], Iterable[Chapter]]) -> ReportView:
    def work_out(report: Report) -> ReportView:
        return ReportView([(title, list(exhibits)) for title, exhibits in chapters(report)], caveats(report))

    return view_of(name, TABS["methods"], report, work_out)


def html_report(report: Report) -> str:
    """A `quoting` report adds the terms, and a sample of the development part's errors in their sentences."""
    with_text, view = report.quoting, whole_report(report)
    chapters: list[tuple[str, list[dict[str, Any]]]] = []
    for title, exhibits in view.chapters:
        if kept := [piece for each in exhibits for piece in _for_paper(each)]:
            # The same table occurs for several algorithms, and an id must not.
            keyed = [replace(each, key=f"{each.key}-{len(chapters)}-{index}") for index, each in enumerate(kept)]
            chapters.append((title, [present(each) for each in explained_once(keyed)]))
    context = {
        "study": report.study,
        "made": timezone.now(),
        "style": SafeString("\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLES)),
        "caveats": view.notes,
        "chapters": chapters,
        "with_text": with_text,
        "errors": list(_errors(report)) if with_text else [],
        "warning": late_warning(report),
    }
    audit(report.access, "exported report", "with note text" if with_text else "without note text")
    return render_to_string("reports/document.html", context)


def word_report(report: Report) -> bytes:
    from annotator.reports.exhibits.word import as_word  # here, so that an idle server does not hold python-docx

    view = write_up(report)
    chapters = [(title, kept) for title, exhibits in view.chapters if (kept := [*filter(_says_something, exhibits)])]
    content = as_word(report.study.name, " ".join(view.notes), chapters)
    audit(report.access, "exported report", "as Word, without note text")
    return content


def text_report(report: Report, page: str = "") -> str:
    """One screen, unless `page` names a tab or is EVERYTHING."""
    exhibits: list[Exhibit]
    if page == EVERYTHING:
        view = _document("whole report", report, _chapters)
        exhibits = [each for each in view.exhibits if not isinstance(each, Chart)]
    else:
        tab = TABS[page or "summary"]
        view = page_of(tab, tab.opened(report))
        exhibits = [each for each in view.exhibits if page or not each.folded]
    closing = f"{report.study.name}. {' '.join(view.notes)} {INTERVALS if page else MORE}"
    return "\n\n".join([*map(as_text, explained_once(exhibits)), fill(closing, TEXT_WIDTH)])


def _says_something(exhibit: Exhibit) -> bool:
    """False for a remark such as “No gold yet”, which belongs on a page but not in a document."""
    return not (isinstance(exhibit, Remark) and exhibit.empty)


def _for_paper(exhibit: Exhibit) -> Iterator[Exhibit]:
    """A table that is too wide for a page is cut into several."""
    exhibit = replace(exhibit, advice="", folded=False)
    if isinstance(exhibit, Table) and len(exhibit.columns) > MOST_COLUMNS:
        headings = range(exhibit.headings)
        for block in chunks(range(exhibit.headings, len(exhibit.columns)), COLUMNS_A_PIECE):
            filled = [row for row in exhibit.rows if any(row[index] is not None for index in block)]
            columns = [exhibit.columns[index] for index in (*headings, *block)]
            yield replace(exhibit, columns=columns, rows=[[row[i] for i in (*headings, *block)] for row in filled])
    elif _says_something(exhibit):
        yield exhibit


def _agreed(report: Report) -> list[Report]:
    return [report.on(attribute=name) for name in report.ratings.attributes if report.ratings.agreement(name).n]


def _by_target(report: Report) -> Iterator[Table]:
    """Tables that the summary lacks: each algorithm on the chosen concept, and other runs on every concept."""
    if not levels.lack(report):
        report = levels.chosen(report)
        yield from levels.systems_tables(report)
        for run in (each for each in report.shown(report.scorers) if each.imported and each != report.system):
            if any(report.levels.predicts(run, target) for target in report.targets):
                yield levels.targets_table(report.on(algorithm=run.name))


def _own_tables(report: Report) -> Iterator[Table]:
    """The study's own algorithm on each label."""
    report = report.on(level=Level.MENTION, concept="").on_own()
    return (accuracy.labels_table(report.on(attribute=name)) for name in report.gold.predicted(report.system))


def _unaided(report: Report) -> Iterator[Table]:
    for table in _own_tables(report) if report.on_own().gold.has_unaided else ():
        yield replace(unaided_rows(table), title=f"{table.title}, on the unaided gold")


def _compared(report: Report) -> Iterator[Exhibit]:
    """The verdict and the table of tests."""
    return islice(TABS["comparison"].exhibits(report), 2)


def _write_up(report: Report) -> Iterator[Chapter]:
    own = report.on_own()
    scores = _by_target(own) if report.by_target else _own_tables(report)
    results = map(main_rows, [*TABS["summary"].exhibits(report), *scores, *_compared(own)])
    yield "", TABS["methods"].exhibits(report)
    yield "Results", [*results, *(() if report.by_target else _unaided(report))]
    yield from _of_preset(report)


def _of_preset(report: Report) -> Iterator[Chapter]:
    if (tab := TABS["negation"]).suits(report.record.design["preset"]):
        yield "Negation, as in the 2001 NegEx paper", tab.shown(report)


def _chapters(report: Report) -> Iterator[Chapter]:
    for title, exhibits in _every_chapter(report):
        yield title, map(main_rows, exhibits)
    yield "Without suggestions", _unaided(report)


def _every_chapter(report: Report) -> Iterator[Chapter]:
    yield "", TABS["methods"].exhibits(report)
    yield "Summary", TABS["summary"].exhibits(report)
    if report.by_target:
        yield f"Algorithms by {report.level}", _by_target(report.on_own())
    report = report.on(level=Level.MENTION, concept="")
    attributes = [report.on(attribute=name) for name in report.gold.attributes]
    spans = [agreement.spans_table(report)] if report.ratings.marking.any() else []
    spans += [agreement.choices_table(report)] if report.ratings.choices else []
    # Each attribute's first table is only an extract of its second.
    agreed = [exhibit for each in _agreed(report) for exhibit in islice(agreement.of_attribute(each), 1, None)]
    yield "Agreement", [*agreed, *spans]
    for each in attributes:
        scored = (each.on(algorithm=system.name) for system in report.shown(report.loaded))
        details = filter(_says_something, chain.from_iterable(map(accuracy.of_system, scored)))
        yield f"Algorithms on {each.attribute}", [*accuracy.overall_tables(each), accuracy.labels_chart(each), *details]
    yield from _of_preset(report)
    yield "Concept finding", TABS["finding"].exhibits(report)
    yield "Two algorithms compared", [exhibit for each in attributes for exhibit in _compared(each)]
    yield "Anchoring", TABS["anchoring"].exhibits(report)
    if len(set(report.gold.mentions["section"])) > 1:
        yield "By section", TABS["breakdowns"].exhibits(attributes[0]) if attributes else []


def _errors(report: Report) -> Iterator[tuple[str, int, list[Example]]]:
    for attribute in report.gold.predicted(report.system):
        errors = Sentences(report.on(attribute=attribute), {"cell": "wrong"}, test=False)
        yield errors.title, len(errors), errors[:EXAMPLES]
