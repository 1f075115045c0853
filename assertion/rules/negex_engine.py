"""The engine of `negex` and `baseline`, as in Chapman and colleagues (2001)."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from assertion.records import ATTRIBUTES, Cue, Mention, Span
from assertion.rules.grammar import Grammar
from assertion.rules.lexicon import Lexicon
from assertion.rules.phrases import Phrases
from assertion.rules.reader import SentenceReader
from assertion.rules.scanner import Scanner
from assertion.rules.verdicts import by_sentence, decide
from assertion.text.splitting import boundaries
from assertion.text.tokens import fold, words

_OPAQUE = "_"  # counts as a word, and is part of no phrase


class NegexEngine:
    def __init__(self, lexicon: Lexicon, attributes: tuple[str, ...]) -> None:
        groups = [group for _, group in lexicon.groups]
        masks, others = [], []
        for entry in lexicon.entries:
            if entry.group.role == "pseudo" and not (entry.before or entry.after):
                masks.append(entry)
            elif entry.group.role in ("cue", "pseudo", "stop"):
                others.append(entry)
        pseudo_negations = Phrases(masks, groups)
        self._masks = Scanner(pseudo_negations, pseudo_negations.effects)
        self._reader = SentenceReader(Phrases(others, groups), Grammar(lexicon), asides=False)
        self._attributes = attributes
        self._joins_repeats = lexicon.algorithm == "negex"

    def label(self, text: str, mentions: list[Mention]) -> None:
        """Label the mentions, which are in order of their starts."""
        for attribute in self._attributes:
            for mention in mentions:
                setattr(mention, attribute, ATTRIBUTES[attribute][0])
        for start, end, terms in by_sentence(boundaries(text), mentions):
            self._judge(_tokens(text, start, end, terms), terms)
            if self._joins_repeats and len(terms) > 1:
                _join_repeats(text, terms)

    def _judge(self, tokens: list[tuple[int, int, str]], terms: list[Mention]) -> None:
        """Match cues in the sentence as `_tokens` simplifies it, then map them back to the real text."""
        sentence = self._masked(" ".join([word for _, _, word in tokens]))
        if not (found := self._reader.scopes(sentence)):
            return
        places = [0, *accumulate(len(word) + 1 for _, _, word in tokens)]
        token_starts = [start for start, _, _ in tokens]
        starts = (places[bisect_right(token_starts, term.start) - 1] for term in terms)
        stand_ins = [Mention(start, start + 1) for start in starts]
        decide(found, 0, stand_ins)

        def in_text(start: int, end: int) -> Span:
            first = bisect_right(places, start + (sentence[start] == " ")) - 1
            return tokens[first][0], tokens[bisect_left(places, end) - 1][1]

        for term, stand_in in zip(terms, stand_ins, strict=True):
            for cue in stand_in.cues:
                setattr(term, cue.attribute, cue.value)
                term.cues += (Cue(*cue[:3], *in_text(cue.start, cue.end), *in_text(cue.scope_start, cue.scope_end)),)

    def _masked(self, sentence: str) -> str:
        """A pseudo-negation hides its own words, which still count towards a gap."""
        if not (masks := self._masks.spans(fold(sentence))):
            return sentence
        characters = list(sentence)
        for start, end in masks:
            characters[start:end] = [character if character == " " else _OPAQUE for character in sentence[start:end]]
        return "".join(characters)


def _tokens(text: str, start: int, end: int, terms: list[Mention]) -> list[tuple[int, int, str]]:
    """The sentence without its punctuation, and with each term, or run of overlapping terms, as one token."""
    tokens: list[tuple[int, int, str]] = []
    position = start
    for term_start, term_end in [*(term.span for term in terms), (end, end)]:
        if term_start < position:
            position = max(position, term_end)
            tokens[-1] = tokens[-1][0], position, _OPAQUE
            continue
        between = text[position:term_start]
        tokens += [(position + first, position + last, between[first:last]) for first, last in words(between)]
        if term_start < term_end:
            tokens.append((term_start, term_end, _OPAQUE))
        position = term_end
    return tokens


def _join_repeats(text: str, terms: list[Mention]) -> None:
    """NegEx takes a term that is repeated in a sentence for one, negated if any occurrence is."""
    named = [(" ".join(text[term.start : term.end].lower().split()), term) for term in terms]
    negations = {name: cue for name, term in named for cue in term.cues if cue.value == "absent"}
    for name, term in named:
        if name in negations and term.status != "absent":
            term.status = "absent"
            term.cues = (*(cue for cue in term.cues if cue.attribute != "status"), negations[name])
