"""One document with one layer's labels, for its page and the API."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404

from annotator.adjudication.gold import GoldMention, gold_items, show_gold, show_output
from annotator.adjudication.models import Source
from annotator.audit.recording import audit
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Document
from annotator.corpus.runs import outputs, preannotator, ready_run
from annotator.corpus.spans import in_order
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import STANDARD, Mention
from assertion.deriving import derive_labels

LAYERS = ("preannotation", "gold")


class Labels(NamedTuple):
    mentions: list[Mention]
    missing_items: int  # how many items have no labels here: withheld from this person, or not gold yet
    answers: list[dict[str, Any]]  # to the study's questions


def find_document(access: Access, key: int) -> Document:
    return get_object_or_404(access.documents(), pk=key)


def has_gold(access: Access, document: Document) -> bool:
    return document.items.filter(Exists(gold_items(access).filter(item=OuterRef("pk")))).exists()


def show_labels(access: Access, document: Document, layer: str) -> Labels:
    """The layer's labels. They are recorded as seen, so this person's later ratings here don't count as blind."""
    if layer == "preannotation":
        audit(access, "viewed pre-annotation", document.name)
        run = ready_run(preannotator(access.study), [document])
        mentions = show_output(access, outputs(run, [document])).get(document.pk, [])
        derive_labels(access.study.asked, mentions)
        withheld = access.withheld(runs=True).filter(item__document=document).count()
        said = [] if withheld else run.outputs.filter(document=document).values_list("answers", flat=True)
        return Labels(mentions, withheld, _listed(access, [(0, len(document.text), answers) for answers in said]))
    audit(access, "viewed gold", document.name)
    gold = show_gold(access, document.items.all())
    lacking = set(document.items.filter(ratable=True).values_list("pk", flat=True)) - gold.keys()
    answered = gold_items(access).filter(item__document=document).order_by("item__start")
    answers = _listed(access, answered.values_list("item__start", "item__end", "answers"))
    return Labels(in_order(chain.from_iterable(gold.values())), len(lacking), answers)


def _listed(access: Access, answered: Iterable[tuple[int, int, dict[str, str]]]) -> list[dict[str, Any]]:
    return [
        {"start": start, "end": end, "question": question, "answer": answers[question]}
        for start, end, answers in answered
        for question in access.study.questions
        if question in answers
    ]


def hide_usual_labels(study: Study, mentions: Iterable[Mention]) -> None:
    """Remove the default values of the study's own attributes, which would crowd the page. The first label stays."""
    usual = {each.name: each.default for each in study.asked.attributes[1:] if each.name not in STANDARD.names}
    for mention in mentions:
        for name, default in usual.items():
            if mention.get(name) == default:
                mention.set(name, None)


def concept_name(concepts: ConceptList, mention: Mention) -> str:
    """The concept's name and its code, or just one of them if they are the same."""
    name = concepts.name(mention.code) if mention.code and concepts.study.asks_concepts else mention.code
    return " ".join(dict.fromkeys(filter(None, [name, mention.code])))


def reason(text: str, mention: Mention) -> str:
    """How a mention became gold, or the cues behind an algorithm's labels."""
    if isinstance(mention, GoldMention):
        return str(Source(mention.source).label)
    cues = [cue for cue in mention.cues if cue.start < cue.end]
    return ", ".join(dict.fromkeys(cue.rule if cue.overrules else f"“{text[cue.start : cue.end]}”" for cue in cues))
