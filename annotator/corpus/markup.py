"""A note's text as HTML, with its mentions, cues and scopes marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise

from django.utils.safestring import SafeString

from assertion import ATTRIBUTES, Mention


def chips(mention: Mention, *, brief: bool = False) -> SafeString:
    """Its labels, each told apart by word, shape and colour. `brief` drops "recent" and "patient" beside a status."""
    labels = mention.labels()
    if brief and "status" in labels:
        labels = {name: value for name, value in labels.items() if name == "status" or value != ATTRIBUTES[name][0]}
    return SafeString(
        "".join(f'<span class="chip {escape(value)}">{escape(value)}</span>' for value in labels.values())
    )


def marked_text(
    text: str, mentions: Iterable[Mention], start: int = 0, end: int | None = None, *, cues: bool = False
) -> SafeString:
    """`text[start:end]`, escaped, with each mention highlighted and followed by its labels. Spans may overlap."""
    end = len(text) if end is None else end
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    ending: dict[int, list[Mention]] = defaultdict(list)

    def paint(first: int, last: int, names: Sequence[str]) -> None:
        first, last = max(first, start), min(last, end)
        if first < last:
            changes[first].update(names)
            changes[last].subtract(names)

    for mention in mentions:
        if mention.start < end and mention.end > start:
            paint(mention.start, mention.end, ["mention", f"is-{mention.status or 'unlabelled'}"])
            ending[min(mention.end, end)].append(mention)
            for cue in mention.cues if cues else ():
                paint(cue.start, cue.end, ["cue"])
                paint(cue.scope_start, cue.scope_end, ["scope"])

    html, open_now = [], Counter[str]()
    for first, last in pairwise(sorted({start, end, *changes})):
        open_now.update(changes[first])
        piece, classes = escape(text[first:last]), " ".join(sorted(+open_now))
        tag = "mark" if open_now["mention"] else "span"
        html.append(f'<{tag} class="{escape(classes)}">{piece}</{tag}>' if classes else piece)
        html.extend(chips(mention, brief=True) for mention in ending[last])
    return SafeString("".join(html))
