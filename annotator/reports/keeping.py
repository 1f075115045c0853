"""A release stores each view of its report, so that no later formula or wording can change what it has shown.

The main views are stored when it is frozen, and any other when it is first opened. A view that is worked out after
Pertinent has changed carries a warning.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.adjudication.models import Release, ReleaseView
from annotator.adjudication.report_views import ReportView
from annotator.common.code import code_digest
from annotator.reports.figures import work_out_figures
from annotator.reports.reporting import END_TO_END, EVERY_ROW, TODAY, Report
from annotator.reports.tabs import Tab, breakdowns, rows_asked_for
from annotator.reports.tabs.menus import menus
from assertion import __version__
from assertion.scoring import Level

PLACES = 9  # to which figures are compared, since the last digits depend on the machine
UNCONFIRMED = (
    "These figures were stored on another server, and can't be confirmed: this Pertinent gives different figures or "
    "wording for the release's evidence."
)

WorkOut = Callable[[Report], ReportView]


def page_of(tab: Tab, report: Report) -> ReportView:
    """A tab's exhibits and caveats."""

    def work_out(report: Report) -> ReportView:
        return ReportView([("", tab.shown(report))], tab.caveats(report))

    by = breakdowns.chosen(report) if "by" in tab.controls else ""
    whole = report.on(rows=EVERY_ROW, by=by)
    # A field that a lead has stopped sharing must not be served from the store.
    refused = "by" in tab.controls and by not in breakdowns.choices(report)
    view = work_out(whole) if refused else view_of(tab.name, tab, whole, work_out)
    return replace(view, chapters=[("", rows_asked_for(report, view.exhibits))])


def view_of(name: str, tab: Tab, report: Report, work_out: WorkOut) -> ReportView:
    """A page or file whose options are chosen in this tab's menus."""
    if report.release is None:
        return work_out(report)
    report, lineup = _without_defaults(tab, report), report.lineup
    algorithms = [lineup.own.name, *sorted(lineup.shown)] if tab.gold else []
    return _kept([name, report.access.role, report.quoting, report.naming, algorithms], report, work_out)


def report_json(report: Report) -> dict[str, Any]:
    """What `pertinent report --json` prints."""
    report = report.on(level=report.options.level or Level.MENTION)
    view = _kept(["json", report.naming], report, lambda report: ReportView(figures=work_out_figures(report)))
    return view.figures | ({"warning": view.warning} if view.warning else {})


def _without_defaults(tab: Tab, report: Report) -> Report:
    """Changing one menu names every option. That must lead to the same stored view as a link that names none."""

    def chosen(report: Report) -> dict[str, str]:
        return {menu.name: menu.chosen for menu in menus(report, tab)}

    wanted = chosen(report)
    for name in (name for name, value in asdict(report.options).items() if value and name in wanted):
        if name not in ("release", "by") and chosen(simpler := report.on(**{name: ""})) == wanted:
            report = simpler
    return report


def _kept(about: list[Any], report: Report, work_out: WorkOut) -> ReportView:
    """`about` is all that the view depends on, besides the options. Changing its form would lose the stored views."""
    release = report.release
    if release is None:
        return work_out(report)
    # A stored view counts the items that this reader has yet to rate, so they get one of their own.
    if report.options.figures == TODAY or report.evidence.hidden.any():
        return replace(work_out(report), warning=late_warning(report))
    defaults = {("part", report.default_part), ("scoring", END_TO_END), ("rows", EVERY_ROW)}
    options = asdict(report.options).items() - defaults
    named = json.dumps([about, {name: value for name, value in options if value}], sort_keys=True)
    key = hashlib.sha256(named.encode()).hexdigest()
    stored = release.views.filter(key=key).first()
    if stored and stored.seal == _seal(release, key, stored.content):
        return ReportView.from_json(stored.content)
    view = work_out(report)
    if stored is None:
        view = replace(view, warning=late_warning(report))
    else:  # it came in an archive, which anyone can edit, and its links work only on the server that made them
        theirs = ReportView.from_json(stored.content, links=False)
        view = replace(view, warning=theirs.warning)
        if _rounded(theirs) != _rounded(ReportView.from_json(view.to_json(), links=False)):
            return replace(theirs, warning=f"{theirs.warning} {UNCONFIRMED}".strip())
    _store(release, key, view.to_json())
    return view


@transaction.atomic
def _store(release: Release, key: str, content: str) -> None:
    """A view may quote a note, so it is not stored if one has been deleted meanwhile."""
    if Release.objects.select_for_update(no_key=True).filter(pk=release.pk, withdrawn_at=None).first():
        stored = {"content": content, "seal": _seal(release, key, content)}
        ReleaseView.objects.update_or_create(release=release, key=key, defaults=stored)


def _seal(release: Release, key: str, content: str) -> str:
    return salted_hmac("release view", f"{release.evidence_digest} {key} {content}", algorithm="sha256").hexdigest()


def late_warning(report: Report) -> str:
    """For whatever is worked out now from a release's evidence. Empty if Pertinent is still as it was at freezing."""
    if not pertinent_has_changed(report):
        return ""
    return (
        f"Pertinent {__version__} worked this out on {timezone.now():%Y-%m-%d}, from the evidence of release "
        f"“{report.release}”. It may differ from what the release showed when it was frozen."
    )


def pertinent_has_changed(report: Report) -> bool:
    """Whether its code is not what froze the report's release."""
    return report.release is not None and report.release.code_digest != code_digest()


def _rounded(view: ReportView) -> Any:
    return json.loads(view.to_json(), parse_float=lambda number: round(float(number), PLACES) + 0.0)  # no -0.0
