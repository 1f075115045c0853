"""Compare the words that a file quotes with the note's text, and find those that come without offsets."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from assertion.errors import InputError
from assertion.formats.common.summary import Summary
from assertion.records import Mention, Quote, Span

# The minimum similarity, out of 100. It is lower for a quote that comes with offsets.
NEAR_ITS_OFFSETS, NEAR_ANYWHERE = 80, 90
# White space, the dots between fragments, and Label Studio's spelling of a line break.
FILLER = re.compile(r"\s+|\.\.\.|…|\\n")
WORD = re.compile(r"\w+")


def _squeeze(words: str) -> str:
    """The words without white space or letter case, which other tools often change in what they quote."""
    return FILLER.sub("", words).casefold()


def _offset_fault(text: str, spans: Sequence[Span]) -> str | None:
    for start, end in spans:
        if start >= end:
            return f"the mention at {start}–{end} does not end after it starts"
        if start < 0 or end > len(text):
            return f"the mention at {start}–{end} lies outside the text, which has {len(text):,} characters"
    return None if spans else "an annotation has no offsets"


def _hull(spans: Sequence[Span]) -> Span:
    return min(spans)[0], max(end for _, end in spans)


def _words(text: str, spans: Iterable[Span]) -> str:
    return " ".join(text[start:end] for start, end in spans)


def fits(text: str, spans: Sequence[Span], quote: str | None) -> bool:
    """Whether the offsets lie in the text, and hold the quoted words."""
    if _offset_fault(text, spans):
        return False
    if not quote or quote == text[spans[0][0] : spans[0][1]]:
        return True
    return _squeeze(quote) in (_squeeze(_words(text, each)) for each in (spans, sorted(spans), [_hull(spans)]))


def fits_exactly(text: str, spans: Sequence[Span], quote: str) -> bool:
    """Like `fits`, but white space at the edges must match too. Otherwise offsets that are off by one could pass."""
    if not fits(text, spans, quote):
        return False
    words = _words(text, sorted(spans))
    return (words[0].isspace(), words[-1].isspace()) == (quote[0].isspace(), quote[-1].isspace())


def checked_spans(text: str, spans: Sequence[Span], quote: str | None, summary: Summary) -> list[Span]:
    """A mention's fragments in order. A quote that nearly matches is counted, and any other is refused."""
    if fits(text, spans, quote):
        return sorted(spans)
    if fault := _offset_fault(text, spans):
        raise InputError(fault)
    from rapidfuzz.fuzz import ratio

    quote, spans = (quote or "").strip(), sorted(spans)
    (start, end), words = _hull(spans), _words(text, spans)
    # If the exact words are next to the offsets, the offsets are wrong, and the note's other offsets may be too.
    at = text.find(quote, max(0, start - len(quote) + 1), end + len(quote) - 1)
    shifted = at >= 0 and at != start and at + len(quote) != end
    if shifted or ratio(_squeeze(quote), _squeeze(words)) < NEAR_ITS_OFFSETS:
        cause = f"the mention at {start}–{end} is quoted as “{quote[:60]}”, but the text there is “{words[:60]}”"
        raise InputError(cause)
    summary.count("Mentions whose quote only nearly matches the text at their offsets")
    return [(min(start, at), max(end, at + len(quote)))] if at >= 0 and len(spans) == 1 else spans


def trimmed(text: str, start: int, end: int, summary: Summary) -> Span | None:
    """The span without white space at its edges, so that two raters' marks on the same words are equal."""
    if (start and text[start - 1 : start + 1].isalpha()) or (end < len(text) and text[end - 1 : end + 1].isalpha()):
        # In a file with no quotes, this is the only sign of a text that has changed under its offsets.
        summary.count("Mentions that start or end inside a word, whose offsets may be wrong")
    if not text[start].isspace() and not text[end - 1].isspace():
        return start, end
    words = text[start:end]
    if words.isspace():
        summary.count("Annotations of nothing but white space, left out")
        return None
    summary.count("Mentions trimmed of white space at their start or end")
    return end - len(words.lstrip()), start + len(words.rstrip())


def occurrences(text: str, words: str, within_words: bool = True) -> list[Span]:
    """Where the words occur, in any case and spacing. Matches inside a longer word count only if there is no other."""
    if not words.strip():
        return []
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    whole = [
        (start, end) for start, end in spans if not any(map(str.isalnum, text[start - 1 : start] + text[end : end + 1]))
    ]
    return whole or (spans if within_words else [])


def sole_occurrence(text: str, words: str) -> Span:
    spans = occurrences(text, words)
    if len(spans) != 1:
        times = f"occurs {len(spans)} times in the text; give its start and end" if spans else "is not in the text"
        raise InputError(f"the mention “{words[:60]}” {times}")
    return spans[0]


def align_quotes(
    text: str, quotes: Sequence[Quote], placed: Iterable[Mention] = (), summary: Summary | None = None
) -> tuple[list[Mention], list[Quote]]:
    """The quotes as mentions in the text's order, with those already `placed`, and the quotes that the text lacks.

    A repeated quote takes its occurrences in order, and is unplaced once they are used up. A quote keeps out of
    a longer one while it can, so that "pain" is not put within "chest pain".
    """
    summary = summary or Summary()
    mentions, missing = list(placed), set()
    taken = {mention.span for mention in mentions}
    covered = bytearray(len(text))
    for start, end in taken:
        covered[start:end] = b"\1" * (end - start)
    places: dict[str, tuple[list[Span], bool]] = {}
    for number, quote in sorted(enumerate(quotes), key=lambda pair: -len(_squeeze(pair[1].text))):
        if quote.text not in places:
            exact = occurrences(text, quote.text, within_words=False)
            places[quote.text] = exact or _near_occurrences(text, quote.text), not exact
        spans, near = places[quote.text]
        free = [span for span in spans if span not in taken]
        if not free:
            missing.add(number)
            continue
        start, end = next((span for span in free if covered.find(1, *span) < 0), free[0])
        taken.add((start, end))
        covered[start:end] = b"\1" * (end - start)
        mentions.append(Mention.labelled(start, end, quote.labels, quote.code))
        summary.count(f"Mentions placed by their quote, at {'a near' if near else 'an exact'} match")
    summary.count("Quotes that are not in their note", len(missing))
    return sorted(mentions, key=lambda mention: mention.span), [quotes[number] for number in sorted(missing)]


def _near_occurrences(text: str, quote: str) -> list[Span]:
    """Where the run of whole words that is most like the quote occurs, if it is similar enough."""
    from rapidfuzz.fuzz import partial_ratio_alignment, ratio

    lower = text.replace("İ", "I").lower()  # "İ" becomes two characters in lower case, which would move the offsets
    found = partial_ratio_alignment(quote.lower(), lower, score_cutoff=NEAR_ITS_OFFSETS) if quote.strip() else None
    if not found:
        return []
    words = [word.span() for word in WORD.finditer(text, max(0, found.dest_start - 50), found.dest_end + 50)]
    starts = sorted((start for start, _ in words), key=lambda start: abs(start - found.dest_start))[:2]
    ends = sorted((end for _, end in words), key=lambda end: abs(end - found.dest_end))[:2]
    wanted = WORD.findall(quote.casefold())

    def likeness(words: str) -> float:
        # Numbers must match exactly: "type 1" is not "type 2".
        if re.findall(r"\d+", words) != re.findall(r"\d+", quote):
            return 0
        return ratio(" ".join(wanted), " ".join(WORD.findall(words.casefold())))

    best = max((text[start:end] for start, end in product(starts, ends)), key=likeness, default="")
    return occurrences(text, best, within_words=False) if likeness(best) >= NEAR_ANYWHERE else []
