"""Short digests of the notes that a model or rule set was made from, so that no study tests it on those notes.

A digest is the first few bits of a hash of a whole note. It has so few that, of all possible texts, about one in 400
matches some digest in the file. So no text can be recovered or guessed from it, while many matches together still show
that the same notes were used. Stored files hold these digests, so the way that they are made must never change.
"""

import hashlib
import re
from collections.abc import Collection, Iterable
from textwrap import wrap

SHORTEST_TEXT = 40  # characters; a shorter text, such as "No fever.", turns up in anyone's notes
SPARE_BITS = 8  # beyond those that it takes to number the notes
MOST_NOTES = 20_000
SIGNIFICANCE = 1e-4

Digests = frozenset[int]  # each has a 1 before its bits, which shows how many there are

_PREFIX = "# Digests of the notes that these rules were tuned on: "
_LINE = re.compile(rf"\n{_PREFIX}([0-9a-f]{{1,16}}(?: [0-9a-f]{{1,16}})*+) *+(?![^\r\n])")


def text_hashes(texts: Iterable[str]) -> set[int]:
    """64 bits for each text that is long enough. White space is ignored, since file formats change it."""
    spaced = (" ".join(text.split()) for text in texts)
    return {
        int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
        for text in spaced
        if len(text) >= SHORTEST_TEXT
    }


def _digest(text_hash: int, bits: int) -> int:
    return (1 << 64 | text_hash) >> (64 - bits)


def digests_of(texts: Iterable[str]) -> Digests:
    hashes = sorted(text_hashes(texts), key=lambda each: each % 2**32)[:MOST_NOTES]
    return frozenset(_digest(each, len(hashes).bit_length() + SPARE_BITS) for each in hashes)


def made_from_any(digests: Digests, hashes: Collection[int]) -> bool:
    """Whether more of these `text_hashes` match than chance explains, by a one-sided binomial test."""
    from scipy.special import bdtrc  # here, so that labelling with a model runs without SciPy

    lengths = {digest.bit_length() - 1 for digest in digests}
    matches = sum(any(_digest(each, bits) in digests for bits in lengths) for each in hashes)
    chance = min(sum(2.0 ** (1 - digest.bit_length()) for digest in digests), 1)
    return matches > 0 and bool(bdtrc(matches - 1, len(hashes), chance) < SIGNIFICANCE)


def with_digests(source: str, digests: Digests) -> str:
    """A rule set's text with the digests as comments at its end."""
    return source + "".join(f"\n{_PREFIX}{line}" for line in wrap(" ".join(map("{:x}".format, sorted(digests))), 900))


def without_digests(source: str) -> tuple[str, Digests]:
    """The reverse of `with_digests`."""
    return _LINE.sub("", source), frozenset(int(each, 16) for line in _LINE.findall(source) for each in line.split())
