"""Giving a report's memory back."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@contextmanager
def given_back() -> Iterator[None]:
    """glibc keeps what each thread frees, so each that had served a report would stay as large as it was then."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    # The first would rise to 64 MiB a thread. Setting one stops both rising, so the second gets its usual ceiling.
    libc.mallopt(M_TRIM_THRESHOLD, 2**21)
    libc.mallopt(M_MMAP_THRESHOLD, 2**25)
    try:
        yield
    finally:
        libc.malloc_trim(0)
