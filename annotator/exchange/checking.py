"""The first pass of an import: find any reason to refuse it, and change none of the study's data."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import orjson

import assertion
from annotator.adjudication.importing import differing_gold
from annotator.audit.recording import audit
from annotator.corpus.batching import weighed_chunks
from annotator.corpus.cutting import is_fixed
from annotator.corpus.models import Item
from annotator.corpus.spans import bare, deal, in_order
from annotator.corpus.storing import in_use
from annotator.exchange.layers import Layer, LayerKind
from annotator.rating.importing import differing_judgments
from annotator.studies.access import Access
from annotator.studies.enrolling import check_rater
from assertion import ALGORITHMS, InputError, Mention

MAX_ID_LENGTH = 255
MAX_RUN_NAME_LENGTH = 100
CHUNK = 500

Records = Sequence[assertion.Document]


class Place(NamedTuple):
    """An item's bounds."""

    id: int
    start: int
    end: int
    ratable: bool


def fault(record: assertion.Document, cause: str) -> InputError:
    return InputError(f"document {record.id[:80]!r} {cause}", record.file, record.line)


def rater_of(record: assertion.Document, layer: Layer) -> str:
    if name := layer.name or record.rater:
        return name
    raise fault(record, "has labels, but the file doesn't say whose. Name the rater.")


def by_rater(records: Records, layer: Layer) -> dict[str, list[assertion.Document]]:
    grouped: dict[str, list[assertion.Document]] = {}
    for record in records:
        if record.mentions is not None:
            grouped.setdefault(rater_of(record, layer), []).append(record)
    return grouped


def labels_by_item(access: Access, records: Records) -> dict[int, tuple[assertion.Document, list[Mention]]]:
    """Share the records' mentions out among the items of those documents that the study has."""
    places: dict[str, list[Place]] = {}
    labelled = [record for record in records if record.mentions is not None]
    documents = access.study.documents.filter(name__in=[record.id for record in labelled])
    items = Item.objects.filter(document__in=documents).order_by("start")
    for name, *place in items.values_list("document__name", *Place._fields):
        places.setdefault(name, []).append(Place(*place))

    shared = {}
    for record in labelled:
        if record.id not in places:
            continue
        mentions = in_order(bare(mention, access.study.schema.names) for mention in record.mentions or ())
        shares, strays = deal(mentions, [(place.start, place.end) for place in places[record.id]])
        if strays:
            where = f"{strays[0].start}-{strays[0].end}"
            raise fault(record, f"has a mention at {where} that is not inside one of the study's sentences.")
        for place, share in zip(places[record.id], shares, strict=True):
            if share or place.ratable:
                shared[place.id] = record, share
    return shared


def check_layer(access: Access, layer: Layer) -> None:
    """What can be refused before the file is read."""
    if layer.kind == LayerKind.RUN:
        _check_run_name(access, layer.name)
    elif layer.kind == LayerKind.RATER and layer.name:
        check_rater(access, layer.name)
    elif layer.name:
        raise InputError("A release never changes, so nothing can be imported into one.")


def checked_chunks(access: Access, records: Iterable[assertion.Document], layer: Layer) -> Iterator[Records]:
    """The records, as many at a time as one short transaction can store. Raises InputError at the first fault."""
    check_layer(access, layer)
    seen: dict[tuple[str, str | None], bytes] = {}
    for chunk in weighed_chunks(records, lambda record: len(record.text), CHUNK):
        for record in chunk:
            _check_record(record, layer, seen)
        check_against_study(access, chunk, layer)
        yield chunk


def check_against_study(access: Access, records: Records, layer: Layer) -> set[str]:
    """Returns the ids of those that the study has."""
    known = access.study.documents.filter(name__in=[record.id for record in records])
    texts = dict(known.values_list("name", "text"))
    for record in records:
        if texts.get(record.id, record.text) != record.text:
            raise fault(record, "is in the study with a different text. A document's text never changes.")

    if layer.kind == LayerKind.RATER:
        for name, theirs in by_rater(records, layer).items():
            if rater := check_rater(access, name):
                shared = labels_by_item(access, theirs)
                differing = differing_judgments(rater, {item: share for item, (_, share) in shared.items()})
                if rater != access.user:
                    _record_comparison(access, shared, differing, item__tasks__rater=rater, item__tasks__version__gt=0)
                for item in differing:
                    raise fault(shared[item][0], f"has labels that differ from those {rater} has saved here.")
    elif layer.kind == LayerKind.GOLD and texts:
        shared = labels_by_item(access, records)
        differing = differing_gold(access.study, {item: share for item, (_, share) in shared.items()})
        _record_comparison(access, shared, differing, item__outcome__state="gold")
        for item in differing:
            raise fault(shared[item][0], "has labels that differ from the gold that the study has for it.")
    elif layer.kind == LayerKind.NOTES and texts:
        changed = changed_spans(access, records)
        for key in sorted(in_use(list(changed))):
            raise fault(changed[key], "has new spans, but it has been sampled, assigned or rated with its old ones.")
    return set(texts)


def _record_comparison(access: Access, items: Iterable[int], differing: list[int], **answered: object) -> None:
    """Whether a file is refused tells its sender of others' answers: of the first that differs, or that none does."""
    unfinished = access.unfinished().filter(item__in=list(items), **answered).values_list("item", flat=True)
    if access.user and (told := sorted({*unfinished, *differing[:1]})):
        access.saw(told, answers=True)
        audit(access, "compared a file with answers", f"items {', '.join(map(str, told))}")


def changed_spans(access: Access, records: Records) -> dict[int, assertion.Document]:
    """By document, the records that bring other fixed mentions than the study has for it."""
    wanted = {record.id: record for record in records if record.mentions and is_fixed(access.study, record.mentions)}
    return {
        key: wanted[name]
        for key, name, spans in access.study.documents.filter(name__in=list(wanted)).values_list("pk", "name", "spans")
        if {mention.span for mention in wanted[name].mentions or ()} != {mention.span for mention in spans or ()}
    }


def _check_run_name(access: Access, name: str) -> None:
    if not name.strip() or len(name) > MAX_RUN_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A run needs a name of up to {MAX_RUN_NAME_LENGTH} printable characters.")
    if name in ALGORITHMS or name in map(str, access.study.algorithms.defer("content")):
        raise InputError(f"{name!r} is the name of an algorithm here. Give the imported run another name.")


def _check_record(record: assertion.Document, layer: Layer, seen: dict[tuple[str, str | None], bytes]) -> None:
    if len(record.id) > MAX_ID_LENGTH:
        raise fault(record, f"has an id of more than {MAX_ID_LENGTH} characters.")
    meta = orjson.dumps(record.meta).replace(rb"\\", b"")  # without its escaped backslashes
    if "\0" in record.text or "\0" in record.id or rb"\u0000" in meta:
        raise fault(record, "holds a NUL character, which a database can't store. Is the file's encoding right?")
    if _differs(seen, (record.id, None), record.text):
        raise fault(record, "occurs twice in the file, with different texts.")
    if record.mentions is None:
        return

    unique: dict[tuple[int, int], Mention] = {}
    for mention in record.mentions:
        if unique.setdefault(mention.span, mention).labels() != mention.labels() and layer.kind != LayerKind.NOTES:
            raise fault(record, f"has two mentions at {mention.start}-{mention.end}, with different labels.")
    if layer.kind == LayerKind.NOTES:
        whose, answer = "", repr(sorted(unique))
    else:
        whose = rater_of(record, layer).casefold() if layer.kind == LayerKind.RATER else ""
        answer = repr([(span, unique[span].labels()) for span in sorted(unique)])
    if _differs(seen, (record.id, whose), answer):
        hint = " If they are several raters', import them as those raters (--raters)." if record.rater else ""
        raise fault(record, f"occurs twice in the file, with different mentions.{hint}")


def _differs(seen: dict[tuple[str, str | None], bytes], key: tuple[str, str | None], content: str) -> bool:
    digest = hashlib.blake2b(content.encode(), digest_size=12).digest()
    return seen.setdefault(key, digest) != digest
