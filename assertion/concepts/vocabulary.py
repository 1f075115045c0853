"""A set of terms that can be found in text."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from assertion.concepts.folding import words_of
from assertion.concepts.matching import Matcher
from assertion.concepts.options import VocabularyOptions
from assertion.concepts.terms import Packing, Term, UmlsFilter, pack, unpack
from assertion.records import Mention

DEFAULT_FILE = Path(__file__).parent / "data" / "default.json.gz"


class Vocabulary:
    """Terms, grouped into concepts by their codes. It never changes, so threads may share it.

    `names` gives concepts their names, by code. A concept with none is named after its first term.

    >>> vocabulary = Vocabulary([Term("chest pain", "R07.9"), Term("thoracalgia", "R07.9")])
    >>> vocabulary.find("No chest\\npain.")[0].span, vocabulary.concepts
    ((3, 13), {'R07.9': 'chest pain'})
    """

    clashes: Sequence[str] = ()  # the terms that were given again with another code, and keep their first
    notes: Sequence[str] = ()  # what `load` changed or left out, in sentences fit to show to the user

    def __init__(self, terms: Iterable[Term] = (), names: Mapping[str, str] | None = None) -> None:
        self._take(pack(terms), {} if names is None else names)

    def _take(self, packing: Packing, names: Mapping[str, str]) -> None:
        self._packed, self.clashes = packing.terms, packing.clashes
        # One string of "code<TAB>name" lines, since labelling never needs them.
        named = ((code, " ".join(names.get(code, first).split())) for code, first in packing.names.items())
        self._names = "\n".join(map("\t".join, named))

    def __getstate__(self) -> dict[str, Any]:
        return {"terms": self._packed, "names": self._names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._packed, self._names = state["terms"], state["names"]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._packed)

    @staticmethod
    @cache
    def default() -> "Vocabulary":
        """ICD-10-CM's matchable terms, and our own list of what clinicians write."""
        vocabulary = Vocabulary()
        vocabulary.__setstate__(json.loads(gzip.decompress(DEFAULT_FILE.read_bytes())))
        return vocabulary

    @staticmethod
    def load(
        path: str | PathLike[str],
        options: VocabularyOptions | None = None,
        *,
        umls: UmlsFilter | None = None,
        name: str | None = None,
    ) -> "Vocabulary":
        """Read a table or plain list, an OBO ontology, or a folder or zip of UMLS files.

        `umls` replaces the options' filter. `name` stands for the file's own, as for an upload.
        """
        # Here, so that the default vocabulary needs none of the readers.
        from assertion.concepts.loading import read_terms
        from assertion.concepts.reading import TermReading

        options = options or VocabularyOptions()
        reading = TermReading(replace(options, umls=umls) if umls else options)
        vocabulary = Vocabulary(read_terms(path, reading, name), reading.names)
        reading.count_clashes(vocabulary.clashes)
        vocabulary.notes = reading.notes
        return vocabulary

    def save(self, path: str | PathLike[str]) -> None:
        """Write a CSV file that `load` reads."""
        from assertion.concepts.table import write_table

        write_table(self, self.concepts, path)

    @cached_property
    def concepts(self) -> Mapping[str, str]:
        """Each concept's name, by its code."""
        return dict(line.split("\t") for line in self._names.split("\n") if line)

    def find(self, text: str) -> list[Mention]:
        """The terms in a text, in order and unlabelled: whole words, and the longest where several start together."""
        return self._matcher.find(text)

    def code_of(self, words: str) -> str | None:
        """The code for the words of a mention, if they hold just one concept."""
        codes = {mention.code for mention in self.find(words) if mention.code}
        return codes.pop() if len(codes) == 1 else None

    def add_codes(self, mentions: Iterable[Mention], text: str, offset: int = 0) -> None:
        """Give `code_of` its words to each mention that has no code. `text` starts at `offset`."""
        for mention in mentions:
            mention.code = mention.code or self.code_of(text[mention.start - offset : mention.end - offset])

    def edited(self, add: Iterable[Term] = (), remove: Iterable[str] = ()) -> "Vocabulary":
        """A copy without the terms in `remove`, whatever their case or punctuation, and then with those in `add`."""
        added = pack(add)
        removed = {tuple(words) for words in map(words_of, remove) if words}
        packed = dict(self._packed)
        for first in added.terms.keys() | {words[0] for words in removed}:
            kept = [term for term in unpack(packed.pop(first, "")) if tuple(words_of(term.text)) not in removed]
            packed |= pack([*unpack(added.terms.get(first, "")), *kept]).terms
        vocabulary = Vocabulary()
        vocabulary._take(Packing(packed, {**self.concepts, **added.names}, []), self.concepts)
        return vocabulary

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the terms and codes, whatever order they came in. The concepts' names play no part."""
        return hashlib.sha256(json.dumps(self._packed, sort_keys=True).encode()).hexdigest()[:16]

    def __iter__(self) -> Iterator[Term]:
        for first in sorted(self._packed):
            yield from unpack(self._packed[first])

    def __len__(self) -> int:
        return sum(group.count("\n") + 1 for group in self._packed.values())

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} terms>"
