"""A set of terms that can be found in text."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from os import PathLike
from pathlib import Path

from assertion.concepts.folding import words_of
from assertion.concepts.matching import Matcher
from assertion.concepts.terms import Packed, Term, UmlsFilter, pack, unpack
from assertion.records import Mention

DEFAULT_FILE = Path(__file__).parent / "data" / "default.json.gz"


class Vocabulary:
    """Terms with their codes. It never changes, so threads may share it.

    >>> Vocabulary([Term("chest pain", "R07.9")]).find("No chest\\npain.")[0].span
    (3, 13)
    """

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.__setstate__({"packed": pack(terms)})

    def __getstate__(self) -> dict[str, Packed]:
        return {"packed": self._packed}

    def __setstate__(self, state: dict[str, Packed]) -> None:
        self._packed = state["packed"]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._packed)

    @staticmethod
    def _from_packed(packed: Packed) -> "Vocabulary":
        vocabulary = Vocabulary()
        vocabulary.__setstate__({"packed": packed})
        return vocabulary

    @staticmethod
    @cache
    def default() -> "Vocabulary":
        """ICD-10-CM's matchable terms, and our own list of what clinicians write."""
        return Vocabulary._from_packed(json.loads(gzip.decompress(DEFAULT_FILE.read_bytes())))

    @staticmethod
    def load(path: str | PathLike[str], *, umls: UmlsFilter | None = None, name: str | None = None) -> "Vocabulary":
        """Read a table or plain list, an OBO ontology, or a folder or zip of UMLS files.

        `umls` replaces the 2001 paper's filter. `name` stands for the file's own, as for an upload.
        """
        from assertion.concepts.loading import read_terms

        return Vocabulary(read_terms(path, umls or UmlsFilter(), name))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a CSV file that `load` reads."""
        from assertion.concepts.table import write_table

        write_table(self, path)

    def find(self, text: str) -> list[Mention]:
        """The terms in a text, in order and unlabelled: whole words, and the longest where several start together."""
        return self._matcher.find(text)

    def edited(self, add: Iterable[Term] = (), remove: Iterable[str] = ()) -> "Vocabulary":
        """A copy without the terms in `remove`, whatever their case or punctuation, and then with those in `add`."""
        added = pack(add)
        removed = {tuple(words) for words in map(words_of, remove) if words}
        packed = dict(self._packed)
        for first in added.keys() | {words[0] for words in removed}:
            kept = [term for term in unpack(packed.pop(first, "")) if tuple(words_of(term.text)) not in removed]
            packed |= pack([*unpack(added.get(first, "")), *kept])
        return Vocabulary._from_packed(packed)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the terms and codes, whatever order they came in."""
        return hashlib.sha256(json.dumps(self._packed, sort_keys=True).encode()).hexdigest()[:16]

    def __iter__(self) -> Iterator[Term]:
        for first in sorted(self._packed):
            yield from unpack(self._packed[first])

    def __len__(self) -> int:
        return sum(group.count("\n") + 1 for group in self._packed.values())

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} terms>"
