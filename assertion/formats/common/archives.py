"""Open a zip under the limits. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from typing import IO

from assertion.errors import InputError
from assertion.formats.common import limits

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def open_zip(stream: IO[bytes], name: str, most_bytes: int = limits.UNPACKED_BYTES) -> zipfile.ZipFile:
    """A zip whose entries are safe to read: zipfile gives no more of an entry than its declared size."""
    packed = stream.seek(0, io.SEEK_END)
    try:
        # zipfile loads the whole listing at once and has no public way to learn its size first.
        end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > limits.ZIP_LISTING_BYTES:  # type: ignore[attr-defined]
            raise InputError(f"the zip lists too many files; the limit is {limits.FILES:,}", name)
        archive = zipfile.ZipFile(stream)
    except (*DAMAGE, UnicodeError, OSError):
        raise InputError("the file is damaged, cut short or protected by a password", name) from None
    members = archive.infolist()
    if len(members) > limits.FILES:
        raise InputError(f"the zip holds {len(members):,} files; the limit is {limits.FILES:,}", name)
    unpacked = sum(member.file_size for member in members)
    allowed = min(most_bytes, max(limits.RECORD_BYTES, packed * limits.PACKING_RATIO))
    if unpacked > allowed:
        raise InputError(f"it unpacks to {unpacked // limits.MB:,} MB; the limit is {allowed // limits.MB:,} MB", name)
    for member in members:
        if member.flag_bits & 1:
            raise InputError("the zip is protected by a password; unpack it first", name)
        # zipfile unpacks bzip2 and LZMA without a bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("the zip uses an unusual compression method; pack it again with Deflate", name)
    return archive


def member_name(member: zipfile.ZipInfo) -> str:
    """An entry's path. A Mac writes names in UTF-8 without the flag that says so."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & 0x800 and not name.isascii():
        try:
            return name.encode("cp437").decode()
        except UnicodeError:
            pass
    return name
