"""The first pass of an import: find every reason to refuse a record, and change none of the study's data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from annotator.adjudication.gold import record_comparison
from annotator.adjudication.importing import differing_gold
from annotator.corpus import storing
from annotator.corpus.batching import weighed_chunks
from annotator.corpus.concept_list import vocabulary_of
from annotator.corpus.crowding import crowding
from annotator.corpus.cutting import is_fixed
from annotator.corpus.spans import in_order
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.matching import NoteMatcher
from annotator.exchange.sharing import is_labelled, rater_of, share_out
from annotator.rating.importing import differing_judgments, same_labels
from annotator.studies.access import Access
from annotator.studies.enrolling import check_rater
from annotator.studies.models import Study
from assertion import ALGORITHMS, Document, InputError

MAX_ID_LENGTH = 255
MAX_RUN_NAME_LENGTH = 100
CHUNK = 1_000

Refusal = tuple[Document, str]  # a record, and the cause


def fault(record: Document, cause: str) -> InputError:
    return InputError(f"document {record.id[:80]!r} {cause.removesuffix('.')}", record.file, record.line)


def check_layer(access: Access, layer: Layer) -> None:
    """Refuse a bad rater, run or release name, before the file is read."""
    name = layer.name
    if layer.kind == LayerKind.RUN:
        if not name.strip() or len(name) > MAX_RUN_NAME_LENGTH or not name.isprintable():
            raise InputError(f"A run needs a name of up to {MAX_RUN_NAME_LENGTH} printable characters.")
        if name in ALGORITHMS or name in map(str, access.study.algorithms.defer("content")):
            raise InputError(f"{name!r} is the name of an algorithm here. Give the imported run another name.")
    elif layer.kind == LayerKind.RATER and name:
        check_rater(access, name)
    elif name:
        raise InputError("A release never changes, so nothing can be imported into one.")


def changed_spans(study: Study, records: Sequence[Document]) -> dict[int, Document]:
    """By document, the records that bring other fixed mentions than the study has for it."""
    wanted = {record.id: record for record in records if record.mentions and is_fixed(study, record.mentions)}
    return {
        key: wanted[name]
        for key, name, spans in study.documents.filter(name__in=list(wanted)).values_list("pk", "name", "spans")
        if {mention.span for mention in wanted[name].mentions or ()} != {mention.span for mention in spans or ()}
    }


class Checker:
    """Yields the records that have no fault, adds the others' faults to `faults`, and tallies what the file holds."""

    def __init__(self, access: Access, layer: Layer, faults: list[InputError]) -> None:
        check_layer(access, layer)
        self.access, self.study, self.layer, self.faults = access, access.study, layer, faults
        self.notes = NoteMatcher(self.study)
        self.fields: set[str] = set()  # those that any record's meta has
        self.attributes: set[str] = set()  # those that any mention has a label for
        self.unlabelled = self.answers_alone = 0
        self.has_answers = False
        self._vocabulary = vocabulary_of(self.study)
        self._raters: set[str] = set()
        self._labels: dict[tuple[str, str], int] = {}  # a hash of each record's labels, by id and rater

    def sound_chunks(self, records: Iterable[Document]) -> Iterator[list[Document]]:
        """The records with no fault, in chunks that one short transaction can store."""
        for chunk in weighed_chunks(records, lambda record: len(record.text), CHUNK):
            causes = {}
            for record in chunk:
                if cause := unstorable(record) or self.notes.match(record) or self._label_fault(record):
                    causes[id(record)] = cause
            if known := [each for each in chunk if each.id in self.notes.known and id(each) not in causes]:
                causes |= {id(record): cause for record, cause in self._overwriting(known)}
            self.faults += [fault(record, causes[id(record)]) for record in chunk if id(record) in causes]
            yield [record for record in chunk if id(record) not in causes]

    def _label_fault(self, record: Document) -> str | None:
        kind = self.layer.kind
        self.fields.update(record.meta)
        if cause := crowding(self.study.unit, record.text, record.mentions, self._vocabulary):
            return f"has {cause}. Split the note."
        if record.unplaced and kind != LayerKind.RUN:
            return f"lacks the quoted words “{record.unplaced[0].text[:60]}”. Only a run may have such quotes."
        if not is_labelled(record):
            self.unlabelled += 1
            return None
        if record.answers and kind in (LayerKind.RATER, LayerKind.GOLD) and self.study.unit == Study.Unit.SENTENCE:
            return "has answers about the whole note, but this study rates sentences."
        self.has_answers |= bool(record.answers)
        self.answers_alone += record.mentions is None

        by_span = {(mention.start, mention.end): mention for mention in record.mentions or ()}
        if kind == LayerKind.NOTES:
            if not self.attributes:  # for this layer, we only need to know whether the file has any label
                self.attributes.update(name for mention in by_span.values() for name in mention.labels())
            said: Iterable[object] = by_span
        else:
            labels = {(mention.span, frozenset(mention.labels().items())) for mention in record.mentions or ()}
            if len(labels) > len(by_span):
                start, end = Counter(span for span, _ in labels).most_common(1)[0][0]
                return f"has two mentions at {start}-{end}, with different labels."
            self.attributes.update(name for _, pairs in labels for name, _ in pairs)
            said = [*labels, *record.answers.items()]
        if record.mentions and len(record.mentions) > 1:
            record.mentions = in_order(by_span.values())

        rater = rater_of(record, self.layer)
        if kind == LayerKind.RATER and rater not in self._raters:
            if not rater:
                return "has labels, but the file doesn't say whose. Name the rater."
            check_rater(self.access, rater)
            self._raters.add(rater)
        digest = hash(frozenset(said))
        if self._labels.setdefault((record.id, rater.casefold()), digest) != digest:
            hint = " If they are several raters', import them as those raters (--raters)." if record.rater else ""
            return f"occurs twice in the file, with different mentions.{hint}"
        return None

    def _overwriting(self, records: Sequence[Document]) -> Iterator[Refusal]:
        """The records that would change people's work, or what it rests on."""
        if self.layer.kind == LayerKind.NOTES:
            changed = changed_spans(self.study, records)
            for key in storing.in_use(list(changed)):
                yield changed[key], "has new spans, but it has been sampled, assigned or rated with its old ones."
        elif self.layer.kind == LayerKind.RUN:
            yield from self._changing_suggestions(records)
        else:
            for name, theirs in share_out(self.study, records, self.layer).items():
                yield from theirs.misfits
                if not name:
                    differing = differing_gold(self.study, theirs.mentions, theirs.answers)
                    record_comparison(self.access, theirs.records, differing, item__outcome__state="gold")
                    cause = "has labels that differ from the gold that the study has for it."
                elif rater := check_rater(self.access, name):
                    differing = differing_judgments(rater, theirs.mentions, theirs.answers)
                    if rater != self.access.user:
                        saved = {"item__tasks__rater": rater, "item__tasks__version__gt": 0}
                        record_comparison(self.access, theirs.records, differing, **saved)
                    cause = f"has labels that differ from those {rater} has saved here."
                else:
                    continue
                yield from ((theirs.records[item], cause) for item in differing)

    def _changing_suggestions(self, records: Sequence[Document]) -> Iterator[Refusal]:
        run = self.study.runs.filter(imported=True, name=self.layer.name).first()
        if run is None:
            return
        documents = self.study.documents.filter(name__in=[record.id for record in records])
        shown = set(documents.filter(items__tasks__run=run).values_list("name", flat=True))
        before = dict(run.outputs.filter(document__in=documents).values_list("document__name", "mentions"))
        for record in records:
            if record.id in shown and not same_labels(record.mentions or [], before.get(record.id, [])):
                yield record, f"has other labels than raters were shown from {run}. Give this run another name."


def unstorable(record: Document) -> str | None:
    if len(record.id) > MAX_ID_LENGTH:
        return f"has an id of more than {MAX_ID_LENGTH} characters."
    nested = repr((record.meta, record.unplaced)).replace(r"\\", "")  # without its escaped backslashes
    if "\0" in record.text or "\0" in record.id or r"\x00" in nested:
        return "holds a NUL character, which a database can't store. Is the file's encoding right?"
    return None
