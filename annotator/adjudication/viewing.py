"""One document with one layer's labels, for its page and the API."""

from itertools import chain
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404

from annotator.adjudication.gold import GoldMention, gold_items, show_gold, show_output
from annotator.adjudication.models import Source
from annotator.audit.recording import audit
from annotator.corpus.models import Document
from annotator.corpus.runs import outputs, preannotator, ready_run
from annotator.corpus.spans import in_order
from annotator.studies.access import Access
from assertion import Mention

LAYERS = ("preannotation", "gold")


class Labels(NamedTuple):
    mentions: list[Mention]
    missing_items: int  # those that the layer says nothing of: withheld from this person, or not gold yet


def find_document(access: Access, key: int) -> Document:
    return get_object_or_404(access.documents(), pk=key)


def has_gold(access: Access, document: Document) -> bool:
    return document.items.filter(Exists(gold_items(access).filter(item=OuterRef("pk")))).exists()


def show_labels(access: Access, document: Document, layer: str) -> Labels:
    """What this person judges on these items from now on is marked as not blind."""
    if layer == "preannotation":
        audit(access, "viewed pre-annotation", document.name)
        run = ready_run(preannotator(access.study), [document])
        mentions = show_output(access, outputs(run, [document])).get(document.pk, [])
        return Labels(mentions, access.withheld(runs=True).filter(item__document=document).count())
    audit(access, "viewed gold", document.name)
    gold = show_gold(access, document.items.all())
    lacking = set(document.items.filter(ratable=True).values_list("pk", flat=True)) - gold.keys()
    return Labels(in_order(chain.from_iterable(gold.values())), len(lacking))


def reason(text: str, mention: Mention) -> str:
    """Which way a gold mention came, or the cues behind an algorithm's labels."""
    if isinstance(mention, GoldMention):
        return str(Source(mention.source).label)
    cues = [cue for cue in mention.cues if cue.start < cue.end]
    return ", ".join(dict.fromkeys(cue.rule if cue.overrules else f"“{text[cue.start : cue.end]}”" for cue in cues))
