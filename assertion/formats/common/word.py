"""A Word file's visible text, with changes accepted: a line for each paragraph, and tabs between a table's cells."""

import io
from typing import Any

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import open_zip
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.symbol_fonts import FONTS, UNKNOWN, from_font

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
TEXTS = W + "t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
# Deleted and moved text, tab stops, and the second copy that Word keeps of a text box.
UNSEEN = {W + "del", W + "moveFrom", W + "pPr", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}
LEFT_OUT = {
    W + "footnoteReference": "Footnotes and endnotes in Word files, left out",
    W + "endnoteReference": "Footnotes and endnotes in Word files, left out",
    W + "commentReference": "Comments in Word files, left out",
    W + "altChunk": "Other files embedded in Word files, left out",
}
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # else 10⁹ would read as 109

Look = dict[str, Any]  # the elements that format a run or its paragraph, by tag


def word_text(entry: SourceFile, summary: Summary) -> str:
    import docx

    stream = io.BytesIO(entry.read())
    open_zip(stream, entry.label, limits.RECORD_BYTES)
    try:
        document = docx.Document(stream)
        text = _Body(document.styles.element, summary).text(document.element.body, {})
        summary.count("Page headers and footers in Word files, left out", _headers_and_footers(document))
    except Exception:  # python-docx passes on whatever a damaged part happens to raise
        raise InputError("this is not a Word document, or it is damaged", entry.label) from None
    summary.count(f"Symbols in Word files that have no known character, written as {UNKNOWN}", text.count(UNKNOWN))
    return text.removesuffix("\n")


def _headers_and_footers(document: Any) -> int:
    """How many have any text."""
    parts = (link.target_part for link in document.part.rels.values() if link.reltype.endswith(("/header", "/footer")))
    return sum(any((each.text or "").strip() for each in part.element.iter(*TEXTS)) for part in parts)


def _value(parent: Any, path: str) -> str | None:
    element = parent.find(path)
    return None if element is None else element.get(W + "val")


def _is_on(switch: Any) -> bool:
    return switch is not None and switch.get(W + "val") not in ("0", "false", "off")


class _Body:
    """python-docx's own `text` drops tracked insertions, form fields, symbols and text boxes."""

    def __init__(self, styles: Any, summary: Summary) -> None:
        self.styles = {style.get(W + "styleId"): style for style in styles.iterfind(W + "style")}
        self.summary = summary

    def text(self, element: Any, look: Look) -> str:
        tag = element.tag
        if tag in LEFT_OUT:
            self.summary.count(LEFT_OUT[tag])
        if tag in UNSEEN or (tag == W + "tr" and element.find(f"{W}trPr/{W}del") is not None):
            return ""
        if tag in TEXTS:
            return _as_shown(element.text or "", look)
        if tag == W + "sym":
            return from_font(chr(int(element.get(W + "char"), 16)), element.get(W + "font", ""))
        if tag == W + "ffData":
            return _form_field(element)
        if tag == W + "p":
            look = self._style(_value(element, f"{W}pPr/{W}pStyle")) | _list_of(element)
            if W + "numId" in look and look[W + "numId"].get(W + "val") != "0":  # 0 turns a style's list off
                self.summary.count("Automatic list numbers and bullets in Word files, left out")
        elif tag == W + "r":
            look = look | self._style(_value(element, f"{W}rPr/{W}rStyle")) | _own_look(element)
        inner = CHARACTERS.get(tag) or "".join(self.text(child, look) for child in element)
        if tag == W + "r" and any(_is_on(look.get(W + name)) for name in ("vanish", "strike", "dstrike")):
            self.summary.count("Stretches of hidden or struck-out text in Word files, left out", bool(inner.strip()))
            return ""
        if tag == W + "tc":
            return inner.removesuffix("\n") + "\t"
        if tag == W + "tr":
            return inner.removesuffix("\t") + "\n"
        return inner + "\n" if tag == W + "p" else inner

    def _style(self, id: str | None, room: int = 20) -> Look:
        if id is None or id not in self.styles or not room:
            return {}
        style = self.styles[id]
        return self._style(_value(style, W + "basedOn"), room - 1) | _own_look(style) | _list_of(style)


def _own_look(element: Any) -> Look:
    return {each.tag: each for each in element.iterfind(f"{W}rPr/*")}


def _list_of(element: Any) -> Look:
    return {each.tag: each for each in element.iterfind(f"{W}pPr/{W}numPr/{W}numId")}


def _as_shown(text: str, look: Look) -> str:
    font = look[W + "rFonts"].get(W + "ascii", "") if W + "rFonts" in look else ""
    if font in FONTS:
        return from_font(text, font)
    raised = W + "vertAlign" in look and look[W + "vertAlign"].get(W + "val") == "superscript"
    return text.translate(RAISED) if raised else text


def _form_field(field: Any) -> str:
    """A check box, or the chosen entry of a list. What is typed into a field is ordinary text."""
    if (box := field.find(W + "checkBox")) is not None:
        state = box.find(W + "checked")
        return "☒" if _is_on(box.find(W + "default") if state is None else state) else "☐"
    if entries := field.findall(f"{W}ddList/{W}listEntry"):
        chosen = _value(field, f"{W}ddList/{W}result") or _value(field, f"{W}ddList/{W}default") or 0
        return str(entries[int(chosen)].get(W + "val", ""))
    return ""
