"""Notes whose line breaks were turned into commas on their way out of a record system."""

import re

# The sign of such a note: a comma right after a colon, or between a full stop and a capital.
_TELLTALE = re.compile(r",(?:(?<=:,)|(?<=: ,)|(?<=:  ,)|(?<=[a-z]{2}\.,)(?=[A-Z][A-Za-z]|\d\.))")
_LINE_BREAK = re.compile(
    r""",(?:
        (?<=:,) | (?<=[.:?]\s,) | (?<=\s\s,)(?![ ]*+[a-z])
      | (?=[A-Z][A-Za-z ]|\d\d?[.)](?!\d)|[-*•][ A-Z]|\s*+,)  # a comma of prose has a space after it
      | (?<=[.?],) (?: (?=\S) | (?<!\.[A-Za-z]\.,) (?=\s++[A-Z0-9]) )  # but not "b.i.d., Lasix"
    ) (?:\s*+,)*+""",
    re.VERBOSE,
)


def restore_line_breaks(text: str) -> str:
    r"""The text with a line break for each comma, or run of them, that stands for one. Every offset is kept.

    >>> restore_line_breaks("PLAN:,1. Rest, fluids.,2. Review.")
    'PLAN:\n1. Rest, fluids.\n2. Review.'
    """
    if "\n" in text or not _TELLTALE.search(text):
        return text
    return _LINE_BREAK.sub(lambda commas: "\n".rjust(len(commas[0])), text)
