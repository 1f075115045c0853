"""Holding a file's records after they are checked, until they are stored."""

import os
import pickle
from collections.abc import Iterator
from typing import IO

from assertion import Document

CHUNKS_IN_MEMORY = 40  # about 20 MB of text at most


class Spool:
    """The first chunks stay in memory, so that a usual import pickles nothing. The rest go to a temporary file."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.count = file, 0
        self.held: list[list[Document]] = []

    def add(self, records: list[Document]) -> None:
        self.count += len(records)
        if len(self.held) < CHUNKS_IN_MEMORY:
            self.held.append(records)
        else:
            pickle.dump(records, self.file)

    def __iter__(self) -> Iterator[list[Document]]:
        yield from self.held
        end = self.file.seek(0, os.SEEK_END)
        self.file.seek(0)
        while self.file.tell() < end:
            yield pickle.load(self.file)
