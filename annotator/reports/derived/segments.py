"""Storing derived rows, many documents' to a database row, and loading those that are still true."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import orjson
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotator.adjudication.models import Release
from annotator.reports.derived.batches import Batch
from annotator.reports.derived.kinds import Kind
from annotator.reports.derived.stamps import STAMP, Stamps
from annotator.reports.models import Segment
from annotator.studies.models import Study
from assertion.stats.arrays import Bools, Ints, encode, expand, runs

Array = NDArray[np.void]


@dataclass
class Piece:
    """A segment in memory. Its rows are in order of document, and their word columns index `words`."""

    stamps: Stamps
    rows: Array
    packed_words: bytes
    key: int | None = None

    @staticmethod
    def derive(kind: Kind, batch: Batch) -> "Piece":
        made = [(note.key, *row) for note in batch.notes for row in kind.derive(batch, note)]
        rows, words = np.empty(len(made), kind.dtype), dict[str, int]()
        for name, column in zip(["document", *kind.columns], zip(*made, strict=True), strict=False):
            rows[name] = [words.setdefault(word, len(words)) for word in column] if name in kind.worded else column
        return Piece(batch.stamps, rows, orjson.dumps(list(words)))


class Rows:
    """One kind's rows for the documents whose stamps are current, in order of document, to be read by column."""

    def __init__(self, kind: Kind, pieces: Sequence[Piece], current: Stamps) -> None:
        self.kind, self.pieces, self.current = kind, pieces, current
        held = np.frombuffer(b"".join(piece.stamps.tobytes() for piece in pieces), STAMP)
        holder = np.repeat(np.arange(len(pieces)), [len(piece.stamps) for piece in pieces])
        place = np.searchsorted(current["document"], held["document"])
        true = place < len(current)
        true[true] = current["stamp"][place[true]] == held["stamp"][true]
        # For each current document, the piece that speaks for it, or -1. Two requests may both have derived it.
        self.holder: Ints = np.full(len(current), -1)
        self.holder[place[true]] = holder[true]

    @property
    def missing(self) -> Bools:
        return self.holder < 0

    @cached_property
    def _chosen(self) -> tuple[Array, Ints, Ints]:
        """The rows; the documents that have any, as positions in `current`; and how many each has."""
        stored = np.frombuffer(b"".join(piece.rows.data for piece in self.pieces), self.kind.dtype)
        sizes = [len(piece.rows) for piece in self.pieces]
        piece = np.repeat(np.arange(len(sizes)), sizes)
        starts, lengths = runs(stored["document"] * len(sizes) + piece)
        document = stored["document"][starts]
        place = np.searchsorted(self.current["document"], document)
        true = place < len(self.current)
        true[true] = (self.current["document"][place[true]] == document[true]) & (
            self.holder[place[true]] == piece[starts[true]]
        )
        order = np.flatnonzero(true)[np.argsort(place[true], kind="stable")]
        index = expand(starts[order], lengths[order])
        # NumPy copies plain bytes far faster than it does fields.
        rows = stored.view(f"V{stored.itemsize}").take(index).view(stored.dtype)
        return rows, place[order], lengths[order]

    def __len__(self) -> int:
        return len(self._chosen[0])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return np.asarray(self._chosen[0][column])

    @property
    def places(self) -> Ints:
        """Each row's document, as a position in the one row that DOCUMENTS has for each."""
        return np.repeat(*self._chosen[1:])

    @cached_property
    def _dictionary(self) -> tuple[Ints, Ints, list[str]]:
        lists = [orjson.loads(piece.packed_words) for piece in self.pieces]
        codes, words = encode(word for each in lists for word in each)
        # In alphabetical order, so that no tie is broken by how the rows happen to be stored.
        order = sorted(range(len(words)), key=words.__getitem__)
        firsts = np.cumsum([0, *map(len, lists)])
        return np.argsort(order)[codes], firsts, [words[index] for index in order]

    def words(self, column: str) -> tuple[Ints, list[str]]:
        """A column of words, as codes and the word for each code. The list may hold words that no row has."""
        codes, firsts, words = self._dictionary
        return codes[firsts[self.holder[self.places]] + self[column]], words

    def merged(self, pieces: Sequence[int]) -> Piece:
        """What is still true in these pieces, as one."""
        keep = np.isin(self.holder, pieces)[self.places]
        rows, words = self._chosen[0][keep], dict[str, int]()
        for name in self.kind.worded:
            codes, known = self.words(name)
            rows[name] = [words.setdefault(known[code], len(words)) for code in codes[keep].tolist()]
        return Piece(self.current[np.isin(self.holder, pieces)], rows, orjson.dumps(list(words)))


class Shelf:
    """Where one kind's segments are kept."""

    def __init__(self, study: Study, release: Release | None, kind: Kind) -> None:
        self.kind, self.fingerprint = kind, kind.fingerprint(study)
        self._place: dict[str, Any] = {"study": study, "release": release, "source": kind.name}

    @property
    def segments(self) -> QuerySet[Segment]:
        return Segment.objects.filter(**self._place)

    def load(self, *, rows: bool = True) -> list[Piece]:
        """Without `rows`, the pieces say only which documents they hold."""
        stored = self.segments.filter(fingerprint=self.fingerprint).order_by("pk")
        found = stored.values_list("pk", "stamps", *["rows", "words"] * rows)
        dtype = self.kind.dtype
        return [
            Piece(np.frombuffer(stamps, STAMP), np.frombuffer(content, dtype), bytes(words), key)
            for key, stamps, content, words in (row if rows else (*row, b"", b"[]") for row in found)
        ]

    def store(self, piece: Piece) -> None:
        content = {"stamps": piece.stamps.tobytes(), "rows": piece.rows.tobytes(), "words": piece.packed_words}
        piece.key = Segment.objects.create(**self._place, fingerprint=self.fingerprint, **content).pk

    def drop_outdated(self) -> None:
        """Those of an earlier engine, import or design."""
        keys = list(self.segments.exclude(fingerprint=self.fingerprint).values_list("pk", flat=True))
        self.drop(keys)

    def drop(self, keys: Sequence[int | None]) -> None:
        if keys:
            Segment.objects.filter(pk__in=keys).only("pk").delete()
