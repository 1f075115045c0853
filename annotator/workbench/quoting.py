"""One mention in its sentence, with what the gold and two rule sets say of it."""

from typing import Any, NamedTuple

from annotator.adjudication.evidence import RatedItem, RatedNote
from annotator.reports.quoting import sentence_around
from assertion import Labeler, Mention
from assertion.records import Span
from assertion.rules import RuleSet


class Reason(NamedTuple):
    rule: str
    line: int | None  # in the edited rules; None if it was taken out


class EditedExample(NamedTuple):
    """Offsets are the document's."""

    note: RatedNote
    item: int
    start: int
    end: int
    gold: Mention | None  # None for a span that the gold lacks
    before: Mention
    after: Mention
    reasons: list[Reason]

    @property
    def differences(self) -> list[tuple[str | None, str | None, str | None]]:
        """The gold's label, and the labels before and after, of each attribute that either rule set gets wrong."""
        gold = self.gold.labels() if self.gold else {}
        labels = [(value, self.before.get(name), self.after.get(name)) for name, value in gold.items()]
        return [(value, old, new) for value, old, new in labels if {old, new} - {value, None} or old != new]

    @property
    def marked(self) -> list[Mention]:
        """The bare span, with the cues of both sides."""
        return [Mention(*self.after.span, cues=self.before.cues + self.after.cues)]

    def to_json(self) -> dict[str, Any]:
        return {
            "document": self.note.key,
            "item": self.item,
            "start": self.start,
            "text": self.note.text[self.start : self.end],
            "gold": self.gold and self.gold.to_json(),
            "before": self.before.to_json(),
            "after": self.after.to_json(),
            "rules": [reason._asdict() for reason in self.reasons],
        }


def edited_example(
    note: RatedNote, item: RatedItem, span: Span, before: RuleSet, after: RuleSet, attribute: str | None = None
) -> EditedExample:
    """With `attribute`, only the cues for that attribute are kept."""
    # Labelled together with the other gold mentions, as when it was scored: NegEx counts each as one word.
    spans = list(dict.fromkeys([*(mention.span for mention in note.mentions), span]))
    old, new = (Labeler(rules=rules).label(note.text, spans)[spans.index(span)] for rules in (before, after))
    for mention in old, new:
        mention.cues = tuple(cue for cue in mention.cues if attribute in (None, cue.attribute))
    start, end = sentence_around(note.text, span)
    # The sentence stays inside its item, since the person may be blind to the next.
    start, end = max(start, item.start), min(end, item.end)
    gold = next((mention for mention in item.mentions if mention.span == span), None)
    reasons = [Reason(rule, after.line_of(rule)) for rule in dict.fromkeys(cue.rule for cue in new.cues + old.cues)]
    return EditedExample(note, item.key, start, end, gold, old, new, reasons)
