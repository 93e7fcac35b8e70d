"""Zipped and gzipped files, unpacked within the limits."""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ufz_core import limits
from ufz_core.errors import UfzError
from ufz_core.sources.paths import data_files, files_of, suffix

_MAX_NESTING = 3


class File(NamedTuple):
    path: Path  # where it can be read
    name: str  # what the user knows it as


@contextmanager
def unpacked(path: Path, *, keep_damaged: bool = False) -> Iterator[list[File]]:
    """The plain files that `path` means. Those from archives last until the block ends."""
    with tempfile.TemporaryDirectory(prefix="ufz-") as scratch:
        unpacker = _Unpacker(Path(scratch), keep_damaged)
        yield [plain for file in files_of(path) for plain in unpacker.open(File(file, str(file)))]


class _Unpacker:
    def __init__(self, scratch: Path, keep_damaged: bool) -> None:
        self.scratch, self.keep_damaged = scratch, keep_damaged
        self.written = 0

    def open(self, file: File, depth: int = 0) -> list[File]:
        size = file.path.stat().st_size
        if size > limits.FILE_BYTES:
            limit = limits.FILE_BYTES >> 30
            raise UfzError(f"{file.name} is larger than {limit} GB. Cut it to the city.")
        unpack = {".zip": self._unzip, ".gz": self._gunzip}.get(suffix(file.path))
        if unpack is None or size == 0:
            return [file]
        if depth == _MAX_NESTING:
            raise UfzError(f"{file.name} nests archives too deeply. Unpack it.")
        try:
            members = unpack(file, Path(tempfile.mkdtemp(dir=self.scratch)))
        except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError) as error:
            if self.keep_damaged:
                return [file]
            raise UfzError(
                f"{file.name} is damaged or cut short ({error}). Copy it again."
            ) from None
        return [plain for member in members for plain in self.open(member, depth + 1)]

    def _unzip(self, file: File, folder: Path) -> list[File]:
        with zipfile.ZipFile(file.path) as archive:
            self._spend(sum(member.file_size for member in archive.infolist()), file)
            archive.extractall(folder)
        if not (members := data_files(folder)):
            raise UfzError(f"{file.name} holds no data file of a kind that ufz reads.")
        return [File(m, f"{file.name}/{m.relative_to(folder).as_posix()}") for m in members]

    def _gunzip(self, file: File, folder: Path) -> list[File]:
        target = folder / file.path.stem
        with gzip.open(file.path) as packed, target.open("wb") as plain:
            while block := packed.read(1024 * io.DEFAULT_BUFFER_SIZE):
                self._spend(plain.write(block), file)
        return [File(target, file.name)]

    def _spend(self, size: int, file: File) -> None:
        self.written += size
        if self.written > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES >> 30
            raise UfzError(f"{file.name} unpacks to more than {limit} GB. Cut it to the city.")
