"""Keeping a rater from getting an algorithm's labels for an unaided item by pasting its text into Try it or the API.

This does for pasted text what `adjudication.gold` does for stored output. It reads only the person's own items.
"""

import string
from bisect import bisect_right
from collections.abc import Sequence

from ahocorasick_rs import BytesAhoCorasick
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Substr

from annotator.accounts.models import User
from annotator.studies.access import Access, studies_of
from annotator.studies.models import Study
from assertion import InputError, Labeler
from assertion.text import sentences

Posted = tuple[str, Sequence[Sequence[int]] | None]  # a text, and the spans to label if they are given

SHORT_TEXT_PASSAGES = 6
DISTINCTIVE_WORDS = 6  # in a sentence of a longer text


def keep_blind(user: User, texts: Sequence[Posted], finder: Labeler) -> None:
    """Refuse texts that quote an item which the person has yet to rate unaided.

    If they quote one that the person has finished or skipped, record that, so that a later change to it is marked.
    `finder` finds the mentions of a text that comes without spans.
    """
    unaided = user.tasks.filter(item__unaided=True)
    if not unaided.exists():
        return
    whole: dict[bytes, int] = {}  # passages that count if they are a whole item, each with its text's number
    phrases: dict[bytes, int] = {}  # those that count anywhere in an item
    for place, posted in enumerate(texts, 1):
        passages = _passages(posted, finder)
        # Unrelated notes share short sentences, such as "No edema.", and any note may hold one word, such as "cough".
        fewest_words = 2 if len(passages) <= SHORT_TEXT_PASSAGES else DISTINCTIVE_WORDS
        for passage in passages:
            if key := _comparable(passage):
                (phrases if len(passage.split()) >= fewest_words else whole)[key] = place
    matcher, numbers = BytesAhoCorasick(phrases), list(phrases.values())

    seen = Exists(user.exposures.filter(item=OuterRef("item")))
    tasks = unaided.filter(study__in=studies_of(user)).exclude(seen & ~Q(state="open"))
    text = Substr("item__document__text", F("item__start") + 1, F("item__end") - F("item__start"))
    quoted: dict[int, list[int]] = {}
    for study, item, state, words in tasks.values_list("study", "item", "state", text).iterator(200):
        matches = matcher.find_matches_as_indexes(own := _comparable(words))
        number = numbers[matches[0][0]] if matches else whole.get(own)
        if number and state == "open":
            raise InputError(
                f"{f'Text {number}' if len(texts) > 1 else 'The text'} shares a sentence with an item that you are to "
                f"rate unaided in {Study.objects.get(pk=study)}. It can be labelled once you have rated that item."
            )
        if number:
            quoted.setdefault(study, []).append(item)
    for each in Study.objects.filter(pk__in=quoted):
        Access(each, user).saw(quoted[each.pk], runs=True)


def _passages(posted: Posted, finder: Labeler) -> list[str]:
    """The text, and each of its sentences that holds a mention. The other sentences get no labels."""
    text, spans = posted
    if spans is None:
        spans = [mention.span for mention in finder.vocabulary.find(text)]
    if not spans or not (bounds := sentences(text)):
        return []
    ends = [end for _, end in bounds[:-1]]
    labelled = {bounds[bisect_right(ends, start)] for start, _ in spans}
    return [text, *(text[start:end] for start, end in labelled)]


def _comparable(text: str) -> bytes:
    """Without the letter case, spacing and punctuation that copying or retyping may change."""
    return "".join(text.casefold().split()).encode(errors="ignore").translate(None, string.punctuation.encode())
