"""Replacing a file or a folder in one step, and telling that one was replaced."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self


class Version(NamedTuple):
    """It differs after any write to a file, even one that restores its size and date."""

    path: Path
    inode: int
    modified_ns: int
    changed_ns: int
    size: int

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(path, status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to. Once the block ends well, it takes the place of `target` in one step."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{target.name}")
    _delete(draft)  # left by a killed run
    try:
        yield draft
        if draft.is_file():
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(target)
    finally:
        _delete(draft)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
