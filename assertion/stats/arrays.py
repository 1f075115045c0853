"""Checking, numbering and summing arrays, in ways that the order of rows cannot change."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
T = TypeVar("T", bound=Hashable)

MISSING = -1  # the code of a label that was not given

# Multiples of 1/GRID add up without rounding error, in any order, as long as their sum is under 2**27.
GRID = 2.0**26


def codes(values: ArrayLike, name: str, *, like: Ints | None = None, least: int = 0, below: int | None = None) -> Ints:
    """`values` as a checked vector of integers, as long as `like`."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iub"):
        raise ValueError(f"{name} must be a vector of integers")
    if like is not None and len(array) != len(like):
        raise ValueError(f"{name} has {len(array)} entries where {len(like)} are needed")
    if array.size and (array.min() < least or (below is not None and array.max() >= below)):
        raise ValueError(f"{name} holds a code that is out of range")
    return array.astype(np.int64, copy=False)


def label_codes(values: ArrayLike, name: str, n_labels: int, like: Ints | None = None) -> Ints:
    return codes(values, name, like=like, least=MISSING, below=n_labels)


def encode(values: Iterable[T]) -> tuple[Ints, list[T]]:
    """Number any names in order of appearance. Gives the codes, and the name of each code."""
    seen: dict[T, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.int64), list(seen)


def bound(values: Ints) -> int:
    """One more than the largest code."""
    return int(values.max(initial=0)) + 1


def renumber(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each entry's position among them."""
    if bound(values) > 4 * len(values):
        return np.unique(values, return_inverse=True)
    present = np.zeros(bound(values), dtype=bool)
    present[values] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[values]


def runs(ordered: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    changes = np.ones(len(ordered), dtype=bool)
    changes[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(changes)
    return starts, np.diff(starts, append=len(ordered))


def expand(starts: Ints, lengths: Ints) -> Ints:
    """The ranges that begin at `starts`, one after another."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def pairs_within(ordered: Ints) -> tuple[Ints, Ints]:
    """The positions (i, j), i < j, of every two equal values."""
    starts, lengths = runs(ordered)
    position = np.arange(len(ordered))
    later = np.repeat(starts + lengths, lengths) - position - 1
    return np.repeat(position, later), expand(position + 1, later)


def add_by(group: Ints, values: ArrayLike, size: int) -> Floats:
    """The sum of `values` in each of `size` groups."""
    return np.bincount(group, np.asarray(values, dtype=float), size).astype(float, copy=False)


def on_grid(values: Floats) -> Floats:
    return np.rint(values * GRID) / GRID


def exact_sum_by(group: Ints, values: Floats, size: int, times: Ints | int = 1) -> Floats:
    """Like `add_by`, to within 1e-8 for each entry, but the same to the last bit in any order."""
    whole = np.rint(values)
    return add_by(group, whole * times, size) + add_by(group, on_grid(values - whole) * times, size)


def divide(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """The quotient, and 0 where the divisor is 0. Callers report those entries as undefined."""
    top, bottom = np.asarray(top, dtype=float), np.asarray(bottom, dtype=float)
    quotient = np.zeros(np.broadcast_shapes(top.shape, bottom.shape))
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient
