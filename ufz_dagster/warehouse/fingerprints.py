"""Hashes of settings and of the files that they name."""

import hashlib
import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ufz_core import limits
from ufz_core.sources.paths import files_of, with_companions
from ufz_dagster.warehouse.files import Version


def fingerprint(value: Any) -> str:
    """A path counts by its files' names and contents, so moving a city changes nothing."""
    return _hash(value, _digest)


def glimpse(value: Any) -> str:
    """It changes whenever the fingerprint does, and reads no file."""
    return _hash(value, lambda version: version[1:])


def _hash(value: Any, of_file: Callable[[Version], Any]) -> str:
    def plain(value: BaseModel | Path) -> Any:
        if isinstance(value, BaseModel):
            return dict(sorted(value))
        files = [part for file in files_of(value) for part in with_companions(file)]
        return [(file.name, of_file(Version.of(file))) for file in files]

    text = json.dumps(value, default=plain)  # in a user's table, order may decide
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@lru_cache(maxsize=200_000)
def _digest(version: Version) -> str:
    if version.size > limits.FILE_BYTES:  # its reader refuses it; do not spend minutes here
        return "too large"
    with version.path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
