"""Passages, tables and charts as a Word document."""

import io
from collections.abc import Iterable
from itertools import count

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt, RGBColor
from docx.styles.style import ParagraphStyle

from annotator.reports.exhibits import paper
from annotator.reports.exhibits.paper import Grid
from annotator.reports.exhibits.svg import NOT_XML, as_png
from assertion.exhibits import Chart, Exhibit, Remark, Table

WIDTH = 106  # the characters of a table that fit across a page
TEXT_WIDTH, FIGURE_WIDTH = Inches(6.5), Inches(6.25)
WORDS, FIGURES, NOTES = "Table words", "Table figures", "Table notes"


def as_word(title: str, opening: str, chapters: Iterable[tuple[str, Iterable[Exhibit]]]) -> bytes:
    document, tables, figures = _blank(), count(1), count(1)
    document.core_properties.title = _plain(title)
    document.add_heading(_plain(title), 0)
    document.add_paragraph(_plain(opening))
    for heading, exhibits in chapters:
        if heading:
            document.add_heading(_plain(heading))
        for exhibit in exhibits:
            if isinstance(exhibit, Remark):
                document.add_heading(_plain(exhibit.title), 2 if heading else 1)
                for paragraph in exhibit.meaning.split("\n\n"):
                    document.add_paragraph(_plain(paragraph))
            elif isinstance(exhibit, Table):
                _add_table(document, exhibit, next(tables))
            else:
                _add_figure(document, exhibit, next(figures))
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _blank() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    document.styles["Normal"].font.name = "Times New Roman"
    for name in WORDS, FIGURES, NOTES:
        style: ParagraphStyle = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = document.styles["Normal"]
        style.paragraph_format.keep_with_next = name != NOTES  # a table that fits on a page stays on one
        style.font.size = Pt(9)
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
        style.paragraph_format.line_spacing = 1
    document.styles[FIGURES].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    caption = document.styles["Caption"]
    caption.font.size, caption.font.bold = Pt(10), False
    caption.paragraph_format.keep_with_next, caption.paragraph_format.space_before = True, Pt(14)
    for name in "Title", "Heading 1", "Heading 2", "Caption":
        document.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    return document


def _add_caption(document: Document, name: str, words: str) -> None:
    caption = document.add_paragraph(style="Caption")
    caption.add_run(f"{name}. ").bold = True
    caption.add_run(_plain(words))


def _add_figure(document: Document, chart: Chart, number: int) -> None:
    _add_caption(document, f"Figure {number}", f"{paper.caption(chart)} Bars are 95% confidence intervals.")
    document.add_picture(io.BytesIO(as_png(chart)), width=FIGURE_WIDTH)


def _add_table(document: Document, table: Table, number: int) -> None:
    table = paper.fitted(table, WIDTH)
    _add_caption(document, f"Table {number}", paper.caption(table))
    for grid in paper.pieces(table, WIDTH):
        _add_grid(document, grid, table.headings)
        below = document.add_paragraph(style=NOTES)  # Word joins two tables that no paragraph separates
    for mark, note in paper.notes(table):
        below.add_run(mark).font.superscript = True
        below.add_run(f"{_plain(note)} ")


def _add_grid(document: Document, grid: Grid, headings: int) -> None:
    added = document.add_table(0, len(grid[0]), "Table Grid")
    added.autofit = False
    widths = [width + 1 for width in paper.widths(grid)]  # Word's cells have margins
    for column, width in zip(added.columns, widths, strict=True):
        column.width = Inches(TEXT_WIDTH.inches * width / sum(widths))
    styles = [document.styles[name] for name in (WORDS, FIGURES)]
    for number, entries in enumerate(paper.without_repeats(grid, headings)):
        row = added.add_row()
        # python-docx has no setting to repeat the header on each page, or to keep a row on one.
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit" if number else "w:tblHeader"))
        for index, (cell, entry) in enumerate(zip(row.cells, entries, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.style = styles[index >= headings]
            paragraph.add_run(_plain(" ".join(entry.lines))).bold = not number or None
            if entry.mark:
                paragraph.add_run(entry.mark).font.superscript = True
            for line in entry.below:
                paragraph.add_run(f"\n{line}")


def _plain(text: str) -> str:
    return NOT_XML.sub(" ", text)
