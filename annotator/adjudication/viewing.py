"""One document with one layer's labels, for its page and the API."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404

from annotator.adjudication.gold import GoldMention, gold_items, with_source
from annotator.adjudication.models import Outcome, Source
from annotator.audit.recording import audit
from annotator.corpus.browsing import suggestions_on
from annotator.corpus.models import Document
from annotator.studies.access import Access
from assertion import Mention

LAYERS = ("preannotation", "gold")


class Labels(NamedTuple):
    mentions: list[Mention]
    missing_items: int  # those that the layer says nothing of: withheld from this person, or not gold yet


def find_document(access: Access, key: int) -> Document:
    return get_object_or_404(access.documents(), pk=key)


def items_with_gold(access: Access, document: Document) -> list[int]:
    gold = gold_items(access).filter(item=OuterRef("pk"))
    return list(document.items.filter(Exists(gold)).values_list("pk", flat=True))


def show_labels(access: Access, document: Document, layer: str) -> Labels:
    """What this person judges on these items from now on is marked as not blind."""
    if layer == "preannotation":
        return Labels(*suggestions_on(access, document))
    rows = Outcome.objects.filter(item__in=items_with_gold(access, document)).order_by("item__start")
    gold = list(rows.values_list("item", "mentions", "sources"))
    items = [item for item, *_ in gold]
    access.saw(items, answers=True)
    audit(access, "viewed gold", document.name)
    mentions = [mention for _, own, sources in gold for mention in map(with_source, own, sources)]
    return Labels(mentions, len(set(document.items.filter(ratable=True).values_list("pk", flat=True)) - set(items)))


def reason(text: str, mention: Mention) -> str:
    """Which way a gold mention came, or the cues behind an algorithm's labels."""
    if isinstance(mention, GoldMention):
        return str(Source(mention.source).label)
    return ", ".join(dict.fromkeys(f"“{text[cue.start : cue.end]}”" for cue in mention.cues if cue.start < cue.end))
