"""Labelling texts that belong to no study. They reach the disk only while a slow labeler's job waits for them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import Http404
from django.urls import reverse

from annotator.accounts.models import User
from annotator.common.fields import decode_mentions, encode_mentions
from annotator.common.progress import Progress
from annotator.corpus.engines import labeler
from annotator.corpus.models import Algorithm, Vocabulary
from annotator.corpus.pasting import Posted, keep_blind
from annotator.corpus.preannotating import algorithm_choices, choose, find_vocabulary
from annotator.corpus.runs import preannotator
from annotator.jobs.files import Folder
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from assertion import ALGORITHMS, DEFAULT_ALGORITHM, InputError, Labeler, Mention
from assertion.records import mentions_at

MAX_CHARACTERS = 50_000  # in one text
MAX_TEXTS = 1_000
MAX_TOTAL_CHARACTERS = 2_000_000
MAX_SPANS = 10_000  # in one text
MAX_TOTAL_SPANS = 50_000
BATCH = 16  # texts between two reports of progress


class LabelerChoice(NamedTuple):
    algorithm: str | Algorithm = DEFAULT_ALGORITHM
    vocabulary: Vocabulary | None = None


def choose_labeler(access: Access | None, **given: Any) -> LabelerChoice:
    """`given` may have an `algorithm` name and a `vocabulary` key. In a study, the defaults are the pre-annotator's."""
    if access is None:
        if given.get("vocabulary") is not None:
            raise InputError("A vocabulary belongs to a study: give `study` too.")
        return LabelerChoice(choose({name: name for name in ALGORITHMS}, given.get("algorithm", DEFAULT_ALGORITHM)))
    run = preannotator(access.require(Right.MANAGE).study)
    vocabulary = find_vocabulary(access, given["vocabulary"]) if "vocabulary" in given else run.vocabulary
    if "algorithm" in given:
        return LabelerChoice(choose(algorithm_choices(access), given["algorithm"]), vocabulary)
    if run.imported:
        raise InputError("This study's pre-annotator is an imported run, which can't label. Give `algorithm`.")
    return LabelerChoice(run.algorithm or run.name, vocabulary)


def label_texts(who: Access | User, choice: LabelerChoice, texts: Sequence[Posted]) -> list[list[Mention]] | Job:
    """Each text's mentions. A slow labeler returns a job instead, whose result `labelled` reads."""
    if (chosen := labeler(*choice)).slow:
        return start_labelling(who, choice, texts)
    check_texts(_person(who), chosen, texts)
    return chosen.label_many(texts)


def start_labelling(who: Access | User, choice: LabelerChoice, texts: Sequence[Posted]) -> Job:
    rules = DEFAULT_ALGORITHM if isinstance(choice.algorithm, str) else choice.algorithm  # avoids loading `neural`
    check_texts(_person(who), labeler(rules, choice.vocabulary), texts)
    folder = Folder.make(_person(who), "texts")
    folder.remember("files/texts", texts)
    given = {"algorithm": str(choice.algorithm), "vocabulary": choice.vocabulary and choice.vocabulary.pk}
    return start_job(who, f"Labelling texts with {choice.algorithm}", labelling_job, token=folder.token, given=given)


def check_texts(user: User, chosen: Labeler, texts: Sequence[Posted]) -> None:
    """Refuse texts that are over a limit, or whose labels this person may not see yet."""
    totals = {
        "characters": (sum(len(text) for text, _ in texts), MAX_TOTAL_CHARACTERS),
        "spans": (sum(len(spans or ()) for _, spans in texts), MAX_TOTAL_SPANS),
    }
    for what, (total, limit) in totals.items():
        if total > limit:
            raise InputError(f"The texts have {total:,} {what} together, and the limit is {limit:,}.")
    for number, (text, spans) in enumerate(texts, 1):
        which = f"Text {number}" if len(texts) > 1 else "The text"
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{which} has {len(text):,} characters, and the limit here is {MAX_CHARACTERS:,}.")
        try:
            mentions_at(spans or (), len(text))
        except InputError as error:
            raise InputError(error.cause, which) from None
    keep_blind(user, texts, chosen)


def _person(who: Access | User) -> User:
    user = who.user if isinstance(who, Access) else who
    assert user
    return user


@job_named("label-texts")
def labelling_job(who: Access | User, progress: Progress, token: str, given: dict[str, Any]) -> dict[str, Any]:
    folder = Folder.find(_person(who), "texts", token)
    if folder.recall("result") is None:
        try:
            chosen = labeler(*choose_labeler(who if isinstance(who, Access) else None, **given))
            found = _in_batches(chosen, folder.recall("files/texts"), progress)
            folder.finish({"mentions": list(map(encode_mentions, found))})
        except InputError:
            folder.remove()
            raise
    return {"message": "The texts are labelled.", "api_url": reverse("api-labelled", args=[token])}


def _in_batches(chosen: Labeler, texts: Sequence[Posted], progress: Progress) -> list[list[Mention]]:
    found: list[list[Mention]] = []
    while len(found) < len(texts):
        progress(len(found), len(texts))
        found += chosen.label_many(texts[len(found) : len(found) + BATCH])
    return found


def labelled(user: User, token: str) -> list[list[Mention]]:
    """The labels that the job with this token produced. They are kept for a day."""
    result = Folder.find(user, "texts", token).recall("result")
    if result is None:
        raise Http404("Those texts are not labelled yet.")
    return list(map(decode_mentions, result["mentions"]))
