import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, cast

from annotator.common.progress import progress_bar
from annotator.reports.exhibits import Remark
from annotator.reports.exhibits.latex import remark_latex
from annotator.reports.keeping import page_of, report_json
from annotator.reports.reporting import GOLD_SPANS, LEVELS, PARTS, TODAY, Options, Report
from annotator.reports.tabs import TABS
from annotator.reports.writing import EVERYTHING, html_report, text_report, word_report
from annotator.server.processes import note_draft
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from assertion import InputError
from assertion.formats.common.outputs import atomic_file


class Command(StudyCommand):
    help = "Say how well the raters agree, and how good the study's algorithm is against the gold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--show", choices=[*TABS, EVERYTHING], default="", help="print the tables of a page, or all")
        form.add_argument("--json", action="store_true", help="print every algorithm's figures as JSON")
        form.add_argument("--word", type=Path, metavar="FILE", help="write the methods and main tables as Word")
        form.add_argument("--latex", type=Path, metavar="FILE", help="write the methods as LaTeX")
        form.add_argument("--html", type=Path, metavar="FILE", help="write the whole report as one HTML file")
        parser.add_argument("--with-text", action="store_true", help="let the HTML file quote the notes")
        parser.add_argument("--release", metavar="NAME", help="report on this release, not the study as it stands")
        parser.add_argument("--figures", choices=[TODAY], help="work out the release's figures by today's formulas")
        parser.add_argument("--part", choices=PARTS, help="the part of the gold to score on (usually all)")
        parser.add_argument("--algorithm", metavar="NAME", help="lead with this algorithm, not the study's own")
        parser.add_argument("--attribute", metavar="NAME", help="the attribute that a page shows (default: the first)")
        parser.add_argument("--level", choices=LEVELS, help="what to count: notes and patients are scored by concept")
        parser.add_argument("--concept", metavar="CODE", help="score this concept, or an answer as QUESTION=ANSWER")
        purpose = "score imported runs only on exactly the gold's spans, not end to end"
        parser.add_argument("--gold-spans", dest="scoring", action="store_const", const=GOLD_SPANS, help=purpose)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["with_text"] and not options["html"]:
            raise InputError("--with-text goes with --html FILE.")
        access = command_access(options["study"])
        with progress_bar() as progress:
            report = Report(access, Options.of(options), progress, run_slow=True, quoting=options["with_text"])
        if options["html"]:
            _write(options["html"], html_report(report).encode())
        elif options["word"]:
            _write(options["word"], word_report(report))
        elif options["latex"]:
            page = page_of(TABS["methods"], report)
            _write(options["latex"], remark_latex(cast(Remark, page.with_notes(page.exhibits[0]))).encode())
        elif options["json"]:
            self.stdout.write(json.dumps(report_json(report), indent=2))
        else:
            self.stdout.write(text_report(report, options["show"]))


def _write(path: Path, content: bytes) -> None:
    note_draft(path)
    with atomic_file(path) as stream:
        stream.write(content)
