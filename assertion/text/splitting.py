"""Where sentences end: in prose, in terse notes, in lists and in hard-wrapped reports.

A sentence ends at a full stop that does not belong to an abbreviation, at a blank line, before a list item or a
"Label:", and at a line break that is not just hard wrapping.
"""

import re
from itertools import groupby, pairwise

from assertion.records import Span
from assertion.text.line_breaks import restore_line_breaks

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
    rf"""[.!?\n•:](?:
        (?<=[a-z]{{5}}\.) (?: \s++ (?=[A-Z•]) | \Z )  # the usual end, which needs none of the checks below
      | (?<=\n) [^\S\n]*+ (?: \n\s*+ | (?={BULLET}) | \Z | (?P<line>) )
      | (?<=[^\n]•) (?P<bullet>)
      | (?<=[.!]) ["'”’)\]]*+ (?: \s*+\Z | [^\S\n]*+\n[^\S\n]*+\n\s*+ )
      | (?<=\.)
        (?! {_after(_NEVER_LAST)} )
        (?! (?: {_after(_SELDOM_LAST)} | (?<=\.[A-Za-z]\.) ) (?!\s++[A-Z][a-z]|[^\S\n]*+\n) )
        (?! (?<=\b[A-Za-z]\.) (?: (?<=[A-Z]\.)[ ]?[a-z] | [A-Z](?![a-z]) | \s*+(?i:{_SPECIES})\b ) )
        (?<!^\d\.) (?<!^\d\d\.) (?<!\n\d\.) (?<!\n\d\d\.) (?<!\s\s\d\.) (?<![.:]\s\d\.)
        (?: ["'”’)\]]*+ \s++ (?![,;]) | (?<=[A-Za-z)\]]\.) (?=[A-Z][A-Za-z]|\d\.\s?[A-Z]) | (?<=\d\.) (?=[A-Z][a-z]) )
      | (?<=:) [ ]?(?i:no|yes|none|denies)  # a form's answer, with the next question on the same line
        (?: [ ] (?=[A-Z][a-z]++:) | [ \t]++ (?<![^ \t][ ]) (?=[A-Z][\w ]{{1,30}}+:) )
      | (?<=!) \s++
      | (?<=[\w)]\?) \s++ (?!(?i:no|yes|none|nil|denie[sd]|negative|n|y)[^\S\n]*+(?:[.,;\n]|\Z))
    )""",
    re.VERBOSE,
)

# A line was wrapped in mid-sentence if it ends with a dangling word, or the next starts with a continuing one.
_DANGLING_WORDS = (
    "a an the of or and nor for to with without in on at by from as if any is are was were be been has have had not "
    "that which who but his her than acute significant focal obvious definite possible no denies denied"
)
_DANGLING = frozenset(_DANGLING_WORDS.split() + _DANGLING_WORDS.upper().split() + ["No", "Denies"]) - {"A"}
_CONTINUING = re.compile(r"(?:of|or|nor|and|was|were|is|are|OF|OR|NOR|AND|WAS|WERE|IS|ARE)\b(?!:)")
_LABEL = re.compile(r"[A-Za-z][\w/&'()-]*+(?: [\w/&'()-]++){0,3}:(?!\d)")
_ENDS_AS_PROSE = re.compile(r"[^\n.]{0,200}+(?:\n[a-z][^\n.]{0,200}+){0,3}\.(?!\d)")
_FULL_LINE = 55  # characters; no one wraps text much narrower


def _is_wrapped(text: str, line_end: int, next_start: int) -> bool:
    """Whether a line break only wraps a long line, and so ends no sentence."""
    line = text[text.rfind("\n", 0, line_end) + 1 : line_end].strip()
    if not line or line[-1] == ":" or _LABEL.match(text, next_start):
        return False
    before, _, last_word = line.rpartition(" ")
    is_answer = before.endswith((":", "-", "?"))  # as in "Fever: no"
    if line[-1] in ",/(&" or (last_word in _DANGLING and not is_answer) or _CONTINUING.match(text, next_start):
        return True
    is_full = len(line) >= _FULL_LINE
    if text[next_start].islower():
        return is_full or (bool(before) and not line.islower() and bool(_ENDS_AS_PROSE.match(text, next_start)))
    # A capitalised word starts a new sentence. A word all in capitals, or a number, may or may not.
    says_nothing = text[next_start : next_start + 3].isupper() or text[next_start].isdigit()
    return is_full and says_nothing and bool(_ENDS_AS_PROSE.match(text, next_start))


def boundaries(text: str) -> list[int]:
    """The offsets that cut the text into sentences, from 0 to its length. The pieces keep their white space."""
    cuts = [0]
    for match in _END.finditer(text):
        kind = match.lastgroup
        if kind is None or (kind == "line" and not _is_wrapped(text, *match.span())):
            cuts.append(match.end())
        elif kind == "bullet":
            cuts.append(match.start())
    if cuts[-1] != len(text):
        cuts.append(len(text))
    return cuts


def sentences(text: str) -> list[Span]:
    """The sentences in order, without the white space around them. A heading's line or a list item is one."""
    text = restore_line_breaks(text)
    spans = []
    for start, end in pairwise(boundaries(text)):
        piece = text[start:end].lstrip()
        if piece:
            spans.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
    return spans
