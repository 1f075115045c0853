"""`nlp.add_pipe("pertinent")`: the labeler in the place of medspaCy's ConText, with the same flags."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from assertion.labeler import Labeler
from assertion.pipelines.spacy_modifiers import Modifier, ModifierGraph
from assertion.pipelines.spacy_tokens import TextReader, TokenOffsets
from assertion.records import Cue, Mention
from assertion.rules import DEFAULT_ALGORITHM

# For each label, medspaCy's flag and its category of modifier.
FLAGS = {
    ("status", "absent"): ("is_negated", "NEGATED_EXISTENCE"),
    ("status", "ambiguous"): ("is_uncertain", "POSSIBLE_EXISTENCE"),
    ("temporality", "historical"): ("is_historical", "HISTORICAL"),
    ("temporality", "hypothetical"): ("is_hypothetical", "HYPOTHETICAL"),
    ("experiencer", "other"): ("is_family", "FAMILY"),
}
FOUND_LABEL = "PROBLEM"
BATCH = 32


@Language.factory("pertinent", assigns=[f"span._.{flag}" for flag, _ in FLAGS.values()])
class Pertinent:
    """Labels `doc.ents`, or with `input_span_type="group"` the spans in `doc.spans[span_group_name]`.

    In a document that has none, it finds them with the vocabulary, unless an earlier component has already looked.
    `find` overrides that. `rules`, `model` and `vocabulary` are paths.
    """

    def __init__(
        self,
        nlp: Language,
        name: str = "pertinent",
        algorithm: str = DEFAULT_ALGORITHM,
        rules: str | None = None,
        model: str | None = None,
        vocabulary: str | None = None,
        find: bool | None = None,
        input_span_type: Literal["ents", "group"] = "ents",
        span_group_name: str = "medspacy_spans",
    ) -> None:
        self.nlp, self.name, self.find = nlp, name, find
        self.labeler = Labeler(algorithm, rules=rules, model=model, vocabulary=vocabulary)
        self._reader = TextReader()
        self.group = span_group_name if input_span_type == "group" else None
        defaults = {flag: False for flag, _ in FLAGS.values()} | {"modifiers": (), "own_labels": None}
        for extension, default in defaults.items():
            if not Span.has_extension(extension):
                Span.set_extension(extension, default=default)
        if not Doc.has_extension("context_graph"):
            Doc.set_extension("context_graph", default=None)

    def __call__(self, doc: Doc) -> Doc:
        self._label([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = BATCH) -> Iterator[Doc]:
        stream = iter(docs)
        while batch := list(islice(stream, min(batch_size, BATCH))):
            self._label(batch)
            yield from batch

    def _label(self, docs: Sequence[Doc]) -> None:
        texts = [self._reader.text_of(doc) for doc in docs]
        targets = [self._targets(doc, text) for doc, text in zip(docs, texts, strict=True)]
        spans = ([(span.start_char, span.end_char) for span in each] for each in targets)
        labelled = self.labeler.label_many(zip(texts, spans, strict=True))
        for each in zip(docs, texts, targets, labelled, strict=True):
            _mark(*each)

    def _targets(self, doc: Doc, text: str) -> list[Span]:
        given = doc.spans.get(self.group, ()) if self.group else doc.ents
        if given or not (self._is_first_to_look() if self.find is None else self.find):
            return [span for span in given if len(span)]
        found = (
            doc.char_span(each.start, each.end, FOUND_LABEL, kb_id=each.code or "", alignment_mode="expand")
            for each in self.labeler.vocabulary.find(text)
        )
        spans = filter_spans(span for span in found if span)  # two mentions may share a token
        if self.group:
            doc.spans[self.group] = spans
        else:
            doc.set_ents(spans)
        return spans

    def _is_first_to_look(self) -> bool:
        """False if an earlier component finds entities. A note in which it found none must then stay without any."""
        for name, component in self.nlp.pipeline:
            if component is self:
                break
            meta = self.nlp.get_pipe_meta(name)
            if meta.factory == "medspacy_target_matcher" and getattr(component, "rules", None):
                return False
            if meta.factory == "medspacy_quickumls" or {"doc.ents", "doc.spans"} & set(meta.assigns):
                return False
        return True


def _mark(doc: Doc, text: str, targets: list[Span], mentions: list[Mention]) -> None:
    """As with ConText, a flag is only ever turned on, so one that an earlier component set stays."""
    modifiers: dict[Cue, Modifier] = {}
    edges, offsets = [], TokenOffsets(doc, text)
    for target, mention in zip(targets, mentions, strict=True):
        flagged = [label for label in mention.labels().items() if label in FLAGS]
        if not (flagged or mention.own):
            continue
        extensions = target._
        for label in flagged:
            extensions.set(FLAGS[label][0], True)
        if mention.own:
            extensions.set("own_labels", mention.own)
        cues = [cue for cue in mention.cues if (cue.attribute, cue.value) in flagged]
        modifiers |= {cue: _modifier(offsets, cue) for cue in cues if cue not in modifiers}
        extensions.set("modifiers", tuple(modifiers[cue] for cue in cues))
        edges += [(target, modifiers[cue]) for cue in cues]
    doc._.context_graph = ModifierGraph(list(modifiers.values()), targets, edges)


def _modifier(offsets: TokenOffsets, cue: Cue) -> Modifier:
    forward, backward = cue.scope_end > cue.end, cue.scope_start < cue.start
    direction = "BIDIRECTIONAL" if forward == backward else "FORWARD" if forward else "BACKWARD"
    words, scope = offsets.tokens(cue.start, cue.end), offsets.tokens(cue.scope_start, cue.scope_end)
    return Modifier(FLAGS[cue.attribute, cue.value][1], direction, cue.rule, words, scope)
