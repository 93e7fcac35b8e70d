"""A checksum of a whole file, kept inside it. Parquet's own would cover no header and no footer."""

import zlib
from pathlib import Path

BLANK = {"ufz_crc32": "00000000"}  # written with a file's stamp, as JSON, for `seal` to fill in
_LEAD, _DIGITS = b'"ufz_crc32": "', 8


def seal(file: Path) -> None:
    content = file.read_bytes()
    start = content.rindex(_LEAD) + len(_LEAD)
    with file.open("rb+") as sealed:
        sealed.seek(start)
        sealed.write(_checksum(content, start))


def matches(content: bytes) -> bool | None:
    """None for a file that was written without a checksum."""
    if (lead := content.rfind(_LEAD)) < 0:
        return None
    start = lead + len(_LEAD)
    return content[start : start + _DIGITS] == _checksum(content, start)


def _checksum(content: bytes, start: int) -> bytes:
    view = memoryview(content)
    return b"%08x" % zlib.crc32(view[start + _DIGITS :], zlib.crc32(view[:start]))
