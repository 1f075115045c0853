"""Where sentences end: in prose, in terse notes, in lists and in hard-wrapped reports."""

import re
from itertools import groupby, pairwise

from assertion.records import Span

BULLET = r"(?:[-*•·▪◦‣●○■–—+>]|\(?\d{1,2}[.)](?!\d)|\(?[a-z]\)|o[ \t])"

# A full stop after one of these ends no sentence.
_NEVER_LAST = "dr drs mr mrs prof vs v.s e.g i.e eg ie cf fig figs approx incl susp poss prob"
# A full stop after one of these ends a sentence only if a capitalised word follows.
_SELDOM_LAST = (
    "ms st pt pts hx h/o etc al sp spp subsp var inc resp ref wk wks yr yrs mo mos hr hrs tab tabs "
    "abd ext bilat lt rt sig mod jan feb apr aug sept oct nov dec staph strep"
)
_SPECIES = "pylori|coli|diff|difficile|aureus|pneumoniae|albicans|influenzae|tuberculosis|faecalis|aeruginosa"


def _after(abbreviations: str) -> str:
    """A pattern that holds just after an abbreviation's full stop. Each lookbehind must have one width."""
    by_length = groupby(sorted(abbreviations.split(), key=len), key=len)
    return "|".join(rf"(?<=\b(?i:{'|'.join(map(re.escape, same))})\.)" for _, same in by_length)


# One leading character class lets the scan skip all other text at C speed.
_END = re.compile(
    rf"""[.!?\n•](?:
        (?<=\n) [^\S\n]*+ (?: \n\s*+ | (?={BULLET}) | \Z | (?P<line>) )
      | (?<=•) (?P<bullet>)
      | (?<=[.!]) ["'”’)\]]*+ (?: \s*+\Z | [^\S\n]*+\n[^\S\n]*+\n\s*+ )
      | (?<=\.)
        (?! {_after(_NEVER_LAST)} )
        (?! (?: {_after(_SELDOM_LAST)} | (?<=\.[A-Za-z]\.) ) (?!\s++[A-Z][a-z]|[^\S\n]*+\n) )
        (?! (?<=\b[A-Za-z]\.) (?: (?<=[A-Z]\.)[ ]?[a-z] | [A-Z](?![a-z]) | \s*+(?i:{_SPECIES})\b ) )
        (?<!^\d\.) (?<!^\d\d\.) (?<!\n\d\.) (?<!\n\d\d\.) (?<!\s\s\d\.) (?<![.:]\s\d\.)
        (?: ["'”’)\]]*+ \s++ (?![,;]) | (?<=[A-Za-z)\]]\.) (?=[A-Z][A-Za-z]|\d\.\s?[A-Z]) | (?<=\d\.) (?=[A-Z][a-z]) )
      | (?<=!) \s++
      | (?<=[\w)]\?) \s++ (?!(?i:no|yes|none|nil|denie[sd]|negative|n|y)[^\S\n]*+(?:[.,;\n]|\Z))
    )""",
    re.VERBOSE,
)

# A line that ends with one of these words, or whose next line starts with one, was cut in mid-sentence.
_DANGLING = re.compile(
    r"(?:[,/(&]|\w-|\b(?:(?-i:a)|an|the|of|or|and|nor|for|to|with|without|in|on|at|by|from|as|if|any|is|are|was|were|be"
    r"|been|has|have|had|not|that|which|who|but|his|her|than|acute|significant|focal|obvious|definite|possible"
    r"|(?<![:-] )(?<!:)(?:no|denies|denied)))$",
    re.IGNORECASE,
)
_CONTINUING = re.compile(r"(?:of|or|nor|and|was|were|is|are|OF|OR|NOR|AND|WAS|WERE|IS|ARE)\b(?!:)")
_LABEL = re.compile(r"[A-Za-z][\w/&'()-]*+(?: [\w/&'()-]++){0,3}:(?!\d)")
_ENDS_AS_PROSE = re.compile(r"[^\n.]{0,200}+(?:\n[a-z][^\n.]{0,200}+){0,3}\.(?!\d)")
_FULL_LINE = 55  # characters; no one wraps text much narrower


def _is_wrapped(text: str, line_end: int, next_start: int) -> bool:
    """Whether a line break is only the edge of the page."""
    line = text[text.rfind("\n", 0, line_end) + 1 : line_end].strip()
    if line.endswith(":") or _LABEL.match(text, next_start):
        return False
    if _DANGLING.search(line, max(len(line) - 12, 0)) or _CONTINUING.match(text, next_start):
        return True
    opening = text[next_start : next_start + 3]
    if opening[0].islower():
        if len(line) >= _FULL_LINE:
            return True
        return not line.islower() and " " in line and bool(_ENDS_AS_PROSE.match(text, next_start))
    if len(line) < _FULL_LINE:
        return False
    return (opening.isupper() or opening[0].isdigit()) and bool(_ENDS_AS_PROSE.match(text, next_start))


def boundaries(text: str) -> list[int]:
    """The offsets that cut the text into sentences, from 0 to its length. The pieces keep their white space."""
    cuts = [0]
    for match in _END.finditer(text):
        kind = match.lastgroup
        if kind == "bullet":
            cuts.append(match.start())
        elif kind is None or not _is_wrapped(text, *match.span()):
            cuts.append(match.end())
    if cuts[-1] != len(text):
        cuts.append(len(text))
    return cuts


def sentences(text: str) -> list[Span]:
    """The sentences in order, without the white space around them. A heading's line or a list item is one."""
    spans = []
    for start, end in pairwise(boundaries(text)):
        piece = text[start:end].lstrip()
        if piece:
            spans.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
    return spans
