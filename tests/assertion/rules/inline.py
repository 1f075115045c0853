"""Test sentences that carry their labels: "No [fever|absent]." A label that isn't named is the default one."""

import re

from assertion import ATTRIBUTES

MENTION = re.compile(r"\[([^\[\]|]+)(?:\|([a-z ]+))?\]")
DEFAULTS = {values[0] for values in ATTRIBUTES.values()}


def unmark(marked):
    """The plain text and its spans."""
    text, spans, position = "", [], 0
    for match in MENTION.finditer(marked):
        text += marked[position : match.start()]
        spans.append((len(text), len(text) + len(match[1])))
        text += match[1]
        position = match.end()
    return text + marked[position:], spans


def relabel(labeler, marked):
    """The marked text again, with the labels that the labeler gives."""
    text, spans = unmark(marked)
    mentions = iter(labeler.label(text, spans))

    def mark(match):
        labels = " ".join(value for value in next(mentions).labels().values() if value not in DEFAULTS)
        return f"[{match[1]}|{labels}]" if labels else f"[{match[1]}]"

    return MENTION.sub(mark, marked)
