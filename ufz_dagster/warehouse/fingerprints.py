"""Hashes of settings and of the files that they name."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ufz_core import limits
from ufz_core.sources.paths import files_of, with_companions


def fingerprint(value: Any) -> str:
    """A path counts by its files' names and contents, so moving a city changes nothing."""
    text = json.dumps(value, default=_plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def paths_in(settings: BaseModel) -> Iterator[Path]:
    for _, value in settings:
        if isinstance(value, BaseModel):
            yield from paths_in(value)
        elif isinstance(value, Path):
            yield value


def _plain(value: BaseModel | Path) -> Any:
    if isinstance(value, BaseModel):
        return dict(value)
    files = [part for file in files_of(value) for part in with_companions(file)]
    return [(file.name, _digest(file)) for file in files]


def _digest(file: Path) -> str:
    status = file.stat()
    if status.st_size > limits.FILE_BYTES:  # its reader refuses it; do not spend minutes here
        return "too large"
    return _read_digest(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=200_000)
def _read_digest(file: Path, *_version: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
