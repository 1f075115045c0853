"""Keeping what a pipe gave, since readers go through a file more than once."""

import io
import shutil
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from assertion.formats.common import limits

IN_MEMORY = 256 * limits.MB


class PipeCopy:
    """Held in memory. A very large one goes to a file without a name, which is removed even if we are killed."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 (`close` does)
        shutil.copyfileobj(pipe, self.file)
        self.size = self.file.tell()

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Reader(self), 64 * 1024)

    def close(self) -> None:
        self.file.close()


class _Reader(io.RawIOBase):
    """Has its own position, since a file may be open several times at once."""

    def __init__(self, copy: PipeCopy) -> None:
        self.copy, self.position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.copy.size}[whence]
        if origin + offset < 0:
            raise OSError("the position is before the start of the file")
        self.position = origin + offset
        return self.position

    def readinto(self, buffer: Any) -> int:
        self.copy.file.seek(self.position)
        count = self.copy.file.readinto(buffer)
        self.position += count
        return count
