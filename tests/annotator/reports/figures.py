"""Short ways to read a report."""

from annotator.common.progress import no_progress
from annotator.reports import keeping
from annotator.reports.opening import open_tab
from assertion import Labeler


def report_of(access, **options):
    return open_tab(access, "summary", options, no_progress)[1]


def report_json(access, **options):
    return keeping.report_json(report_of(access, **options))


def tally(access, algorithm="negex", label="absent", key="evaluation", **options):
    """TP, FP, FN and TN for a label of status."""
    row = report_json(access, **options)[key][algorithm]["status"][label]
    return row["tp"], row["fp"], row["fn"], row["tn"]


def exhibits(access, name, **options):
    tab, report = open_tab(access, name, options, no_progress)
    return {exhibit.key: exhibit for exhibit in tab.exhibits(report)}


def cell(table, *address):
    """By its row's headings, and then its column."""
    *headings, column = address
    (row,) = [row for row in table.rows if list(row[: table.headings]) == headings]
    return row[list(table.columns).index(column)]


def printed(table):
    return [[table.value(each) for each in row] for row in table.rows]


def add_rules(study, name, version=1, source=None):
    """A rule set of the study's own: by default, a copy of negex."""
    source = source or Labeler("negex").rules.source
    fields = {"kind": "rules", "fingerprint": f"{name}{version}{hash(source)}", "content": source.encode()}
    return study.algorithms.create(name=name, version=version, **fields)
