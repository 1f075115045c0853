"""A note's text as HTML, with its mentions, cues and scopes marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise

from django.utils.html import format_html
from django.utils.safestring import SafeString

from assertion import STANDARD, Mention

USUAL = STANDARD.defaults.items()


def look(attribute: str, value: str | None) -> str:
    """A label's CSS class. Each standard label has its own, and a study's own labels share one."""
    return "unlabelled" if value is None else value if attribute in STANDARD.names else "own"


def chip(attribute: str, value: str) -> SafeString:
    return format_html('<span class="chip {}" title="{}">{}</span>', look(attribute, value), attribute, value)


def chips(mention: Mention, *, brief: bool = False) -> SafeString:
    """The mention's labels as HTML. With `brief`, default values after the first label are left out."""
    labels = enumerate(mention.labels().items())
    return SafeString("".join(chip(*label) for n, label in labels if not (brief and n and label in USUAL)))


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
            label = next(iter(mention.labels().items()), ("", None))
            paint(mention.start, mention.end, ["mention", f"is-{look(*label)}"])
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
