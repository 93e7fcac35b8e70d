"""Bytes to text."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030", "cp950", "cp932", "cp949"]


def encoding_of(data: bytes) -> str:
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    if not fits:
        raise ValueError('its text encoding is unknown; name it, like encoding = "cp1250"')
    # Bytes are never valid UTF-8 by accident, however odd the text.
    return "utf_8" if any("utf_8" in f.could_be_from_charset for f in fits) else fits[0].encoding
