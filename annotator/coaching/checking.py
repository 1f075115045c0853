"""The check of the gold: a job that looks for the same words with different gold, and gold that `neural` disputes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotator.adjudication.evidence import RatedItem, RatedNote
from annotator.adjudication.gathering import live_notes
from annotator.adjudication.gold import gold_items
from annotator.adjudication.labelling import add_outputs
from annotator.adjudication.systems import systems_of
from annotator.audit.recording import audit
from annotator.coaching.counting import neural_labels
from annotator.coaching.models import Finding
from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Split
from annotator.corpus.spans import deal
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.workbench.starting import start_once
from assertion import InputError, Mention
from assertion.text import sections, sentences

ENGINE = "neural"
CONFIDENT = 0.9


@dataclass
class Passage:
    """A sentence with its gold mentions, or a whole item with its gold answers."""

    item: int
    start: int
    end: int
    searched: bool
    mentions: list[Mention]
    places: list[Hashable]  # each mention's offsets in the passage, with its white space normalised
    answers: dict[str, str]

    def finding(self, kind: Finding.Doubt, **more: Any) -> Finding:
        place = {"item_id": self.item, "start": self.start, "end": self.end}
        return Finding(kind=kind, mentions=self.mentions, answers=self.answers, **place, **more)


def _scope(unaided: bool, test_part: bool) -> Q:
    return (Q() if unaided else Q(item__unaided=False)) & (Q() if test_part else ~Q(item__document__split=Split.TEST))


def start_check(access: Access, *, unaided: bool = False, test_part: bool = False) -> Job:
    """Correcting gold towards an algorithm flatters it, so by default the gold that judges algorithms is left alone."""
    if not gold_items(access.require(Right.MANAGE)).filter(_scope(unaided, test_part)).exists():
        where = "" if unaided and test_part else " outside the unaided items and the test part"
        raise InputError(f"There is no gold to check yet{where}.")
    return start_once(access, "Checking the gold", check_gold, unaided=unaided, test_part=test_part)


@job_named("check-gold")
def check_gold(access: Access, progress: Progress, unaided: bool, test_part: bool) -> dict[str, str]:
    """This reads all the gold, even of items that the lead has yet to rate. `listing` withholds those findings."""
    study, began, everyone = access.study, timezone.now(), Access(access.study)
    chosen = gold_items(everyone).filter(_scope(unaided, test_part))
    keys = set(chosen.values_list("item", flat=True))
    engines = [systems_of(study)[ENGINE]] if neural_labels(study.attributes) else []
    alike: dict[Hashable, list[Passage]] = defaultdict(list)
    disputes: list[tuple[float, Finding]] = []
    for batch in document_batches(study.documents.filter(pk__in=chosen.values("item__document")), progress):
        notes = live_notes(everyone, batch)
        add_outputs(study, notes, engines, run_slow=True)
        for note in notes:
            said = {mention.span: mention for output in note.outputs.values() for mention in output.mentions}
            for words, passage in _passages(note, [item for item in note.items if item.key in keys]):
                if not (study.attributes or passage.answers):  # imported gold may bring spans that nobody asked for
                    continue
                alike[words].append(passage)
                if others := list(_disputed(passage.mentions, said, study.attributes)):
                    confidence = max(share for each in others for share in (each.confidence or {}).values())
                    disputes.append((confidence, passage.finding(Finding.Doubt.DISPUTED, suggested=others)))

    groups = [found for passages in alike.values() if (found := _differing(passages, study.compared))]
    groups += [[finding] for _, finding in sorted(disputes, key=lambda dispute: -dispute[0])]
    with transaction.atomic():
        scope = {"unaided": unaided, "test_part": test_part, "attributes": study.compared, "items": len(keys)}
        check = study.gold_checks.create(author=access.user, at=began, **scope)
        for number, group in enumerate(groups):
            for finding in group:
                finding.gold_check, finding.group = check, number
        Finding.objects.bulk_create([finding for group in groups for finding in group], batch_size=500)
        audit(
            access,
            "checked gold",
            counted(len(keys), "item") + ", unaided too" * unaided + ", test part too" * test_part,
        )
    return {"message": "The gold is checked.", "url": reverse("gold-check", args=[study.slug])}


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _passages(note: RatedNote, items: Iterable[RatedItem]) -> Iterator[tuple[Hashable, Passage]]:
    """Each passage with a key that its copies share. That includes the section: "Diabetes." may be family history."""
    parts = sections(note.text)
    for item in (item for item in items if item.state == "gold"):
        text = note.text[item.start : item.end]
        bounds = [(item.start + start, item.start + end) for start, end in sentences(text)]
        shares, strays = deal(item.mentions, bounds)
        for (start, end), mentions in [*zip(bounds, shares, strict=True), *((m.span, [m]) for m in strays)]:
            index = bisect_right(parts, start, key=lambda part: part.start) - 1
            section = parts[index].kind if index >= 0 and start < parts[index].end else ""
            places: list[Hashable] = [
                tuple(len(_plain(note.text[start:edge])) for edge in mention.span) for mention in mentions
            ]
            passage = Passage(item.key, start, end, item.searched, mentions, places, {})
            yield (section, _plain(note.text[start:end])), passage
        if item.answers:
            yield _plain(text), Passage(item.key, item.start, item.end, True, [], [], item.answers)


def _disputed(gold: Sequence[Mention], said: dict[Any, Mention], attributes: Sequence[str]) -> Iterator[Mention]:
    for mention in gold:
        theirs = said.get(mention.span, mention)
        sure = {
            name: share
            for name, share in (theirs.confidence or {}).items()
            if share >= CONFIDENT and name in attributes and mention.get(name) not in (None, theirs.get(name))
        }
        if sure:
            other = Mention.labelled(*mention.span, {name: theirs.get(name) for name in sure})
            other.confidence = sure
            yield other


def _differing(passages: Sequence[Passage], attributes: Sequence[str]) -> list[Finding]:
    """A finding for each copy, if their gold differs. Of those with the commonest gold, one is listed for all."""
    if len(passages) == 1:
        return []
    # Compare only what was asked of every copy: not an attribute added later, nor a span that some were not given.
    names = [name for name in attributes if all(m.get(name) for each in passages for m in each.mentions)]
    questions = sorted(set.intersection(*(set(each.answers) for each in passages)))
    spans = [set(each.places) for each in passages]
    fixed = [places for places, each in zip(spans, passages, strict=True) if not each.searched]
    common = set.intersection(*fixed) if fixed else set.union(*spans)
    versions = defaultdict(list)
    for each in passages:
        labelled = zip(each.places, each.mentions, strict=True)
        labels = frozenset((place, *map(mention.get, names)) for place, mention in labelled if place in common)
        versions[labels, *map(each.answers.get, questions)].append(each)
    if len(versions) == 1:
        return []
    commonest, *rest = sorted(versions.values(), key=len, reverse=True)
    others = [each.finding(Finding.Doubt.REPEATED) for copies in rest for each in copies]
    if len(commonest) == len(rest[0]):
        return [*others, *(each.finding(Finding.Doubt.REPEATED) for each in commonest)]
    unlisted = (each.finding(Finding.Doubt.REPEATED, copies=0) for each in commonest[1:])
    return [*others, commonest[0].finding(Finding.Doubt.REPEATED, copies=len(commonest)), *unlisted]
