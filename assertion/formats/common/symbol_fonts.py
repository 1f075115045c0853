"""The fonts that show other characters than they store: in Symbol, an "m" shows as "µ"."""

UNKNOWN = "\ufffd"
PRIVATE = 0xF000  # Word may add this to a code


def _runs(runs: dict[int, str]) -> dict[int, str]:
    return {code: shown for first, run in runs.items() for code, shown in enumerate(run, first)}


FONTS = {
    "Symbol": _runs(
        {
            0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
            0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
            0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
            0xE0: "◊〈®©™∑",
        }
    ),
    "Wingdings": _runs(
        {0x20: " ", 0x6C: "●❍■☐☐☐☐", 0x9F: "•", 0xA1: "○", 0xA7: "▪☐", 0xD8: "➢", 0xDF: "←→↑↓", 0xE7: "←→↑↓"}
        | {0x78: "☒", 0xFB: "✗✓☒☑"}
    ),
    "Wingdings 2": _runs({0x20: " ", 0x4F: "✗✓☒☑☒☒", 0xA3: "☐"}),
}


def from_font(text: str, font: str) -> str:
    """The characters that this text shows as."""
    return "".join(_shown(ord(character), font) for character in text)


def _shown(code: int, font: str) -> str:
    if PRIVATE <= code <= PRIVATE + 0xFF:
        return FONTS.get(font, {}).get(code - PRIVATE, UNKNOWN)
    return FONTS[font].get(code, UNKNOWN) if font in FONTS and code <= 0xFF else chr(code)
