"""Keeping a rater from getting an algorithm's labels for an unaided item by pasting its text into Try it or the API.

This does for pasted text what `adjudication.gold` does for stored output. It reads only the person's own items.
"""

import string
from bisect import bisect_right
from collections.abc import Callable, Sequence

from ahocorasick_rs import BytesAhoCorasick
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Substr

from annotator.accounts.models import User
from annotator.corpus.models import Item
from annotator.studies.access import Access, studies_of
from annotator.studies.models import Study
from assertion import InputError, Labeler
from assertion.text import sentences

Posted = tuple[str, Sequence[Sequence[int]] | None]  # a text, and the spans to label if they are given

SHORT_TEXT_PASSAGES = 6
DISTINCTIVE_WORDS = 6  # in a sentence of a longer text
COMPARED_BYTES = 200  # of a passage. More would tell no more, and the search takes memory for each
_WITHOUT_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def keep_blind(user: User, texts: Sequence[Posted], finder: Labeler) -> None:
    """Refuse texts that quote an item which the person has yet to rate unaided, or is qualifying on.

    If they quote an unaided one that the person has finished or skipped, record that, so that a later change to it is
    marked. `finder` finds the mentions of a text that comes without spans.
    """
    seen = Exists(user.exposures.filter(item=OuterRef("item")))
    unaided = user.tasks.filter(Q(state="open") | ~seen, item__unaided=True, study__in=studies_of(user))
    qualifying = Item.objects.filter(
        qualifying_tasks__rater=user, qualifying_tasks__revealed_at=None, study__in=studies_of(user)
    )
    if not unaided.exists() and not qualifying.exists():
        return
    quoting = _matcher(texts, finder)

    def refusal(number: int, item: str, study: int, until: str) -> InputError:
        which = f"Text {number}" if len(texts) > 1 else "The text"
        name = Study.objects.get(pk=study)
        return InputError(f"{which} shares a sentence with {item} in {name}. It can be labelled once you have {until}.")

    for study, words in qualifying.values_list("study", _item_text()):
        if number := quoting(words):
            raise refusal(number, "an item of your qualification", study, "seen your results")
    quoted: dict[int, list[int]] = {}
    for study, item, state, words in unaided.values_list("study", "item", "state", _item_text("item__")).iterator(200):
        if number := quoting(words):
            if state == "open":
                raise refusal(number, "an item that you are to rate unaided", study, "rated that item")
            quoted.setdefault(study, []).append(item)
    for each in Study.objects.filter(pk__in=quoted):
        Access(each, user).saw(quoted[each.pk], runs=True)


def _item_text(path: str = "") -> Substr:
    return Substr(f"{path}document__text", F(f"{path}start") + 1, F(f"{path}end") - F(f"{path}start"))


def _matcher(texts: Sequence[Posted], finder: Labeler) -> Callable[[str], int | None]:
    """A function that takes an item's text, and gives the number of a text that quotes it."""
    whole: dict[bytes, int] = {}  # passages that count if they are a whole item, each with its text's number
    phrases: dict[bytes, int] = {}  # those that count anywhere in an item
    for number, posted in enumerate(texts, 1):
        passages = _passages(posted, finder)
        # Unrelated notes share short sentences, such as "No edema.", and any note may hold one word, such as "cough".
        fewest_words = 2 if len(passages) <= SHORT_TEXT_PASSAGES else DISTINCTIVE_WORDS
        for key in map(_comparable, passages):
            if words := len(key.split()):
                (phrases if words >= fewest_words else whole)[key[:COMPARED_BYTES]] = number
    search, numbers = BytesAhoCorasick(phrases), list(phrases.values())

    def quoting(item: str) -> int | None:
        matches = search.find_matches_as_indexes(own := _comparable(item))
        return numbers[matches[0][0]] if matches else whole.get(own)

    return quoting


def _passages(posted: Posted, finder: Labeler) -> list[str]:
    """Each sentence that holds a mention, and the text from the first of them on. The others get no labels."""
    text, spans = posted
    if spans is None:
        spans = [mention.span for mention in finder.vocabulary.find(text)]
    if not spans or not (bounds := sentences(text)):
        return []
    ends = [end for _, end in bounds[:-1]]
    labelled = {bounds[bisect_right(ends, start)] for start, _ in spans}
    return [text[min(labelled)[0] :], *(text[start:end] for start, end in labelled)]


def _comparable(text: str) -> bytes:
    """Without the letter case, spacing and punctuation that copying may change. A space surrounds each word."""
    words = " ".join(text.casefold().split()).encode(errors="ignore").translate(_WITHOUT_PUNCTUATION).split()
    return b" ".join([b"", *words, b""])
