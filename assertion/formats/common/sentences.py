"""The words around a mention, for the exports that show them."""

from bisect import bisect_left, bisect_right

from assertion.records import Mention
from assertion.text import sentences


class SentenceFinder:
    def __init__(self, text: str) -> None:
        spans = sentences(text)
        self.text = text
        self.starts, self.ends = [start for start, _ in spans], [end for _, end in spans]

    def around(self, mention: Mention, most: int) -> str:
        """The sentences that a mention touches, cut down around it to at most `most` characters."""
        first, last = bisect_right(self.ends, mention.start), bisect_left(self.starts, mention.end) - 1
        start, end = mention.span
        if first <= last:
            start, end = min(start, self.starts[first]), max(end, self.ends[last])
        if end - start > most:
            spare = max(0, most - (mention.end - mention.start))
            start = max(start, min(mention.start - spare // 2, end - most))
        return self.text[start : min(end, start + most)]
