"""Files as they arrive: paths, folders or bytes, perhaps compressed or in an archive."""

import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from tempomix.errors import InputError
from tempomix.io.tables.limits import limits

_DEEPEST_ARCHIVE = 3
_BLOCK = 1 << 24
_DAMAGE = (
    OSError, EOFError, RuntimeError, ValueError,
    zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError,
)  # fmt: skip
# What pipelines and operating systems leave beside the tables.
_CLUTTER = {
    ".bai", ".bam", ".h5", ".html", ".json", ".log", ".md", ".pdf", ".png", ".sh", ".summary",
}  # fmt: skip


@dataclass(frozen=True)
class Upload:
    name: str
    """May hold folders, with forward slashes. It is only ever shown, never opened."""
    content: bytes


Source = str | os.PathLike[str] | Upload


def unpack(sources: Iterable[Source]) -> list[Upload]:
    """Every file in the sources, uncompressed."""
    unpacker = _Unpacker()
    return [file for source in sources for file in unpacker.files_of(source)]


def unpack_one(source: Source) -> Upload:
    files = unpack([source])
    if len(files) != 1:
        name = source.name if isinstance(source, Upload) else source
        raise InputError(f"{name} holds {len(files)} files, where one table was expected.")
    return files[0]


def is_workbook(content: bytes) -> bool:
    if not content.startswith(b"PK\x03\x04"):
        return False
    return "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = path.name.startswith((".", "~$")) or "__MACOSX" in path.parts
    return hidden or path.suffix.lower() in _CLUTTER or path.name.lower().startswith("readme")


class _Unpacker:
    """Holds one budget of files and bytes for a whole upload."""

    def __init__(self) -> None:
        self.limits = limits()
        self.n_bytes = 0
        self.n_files = 0

    def files_of(self, source: Source) -> Iterator[Upload]:
        if isinstance(source, Upload):
            yield from self.expand(source.name, io.BytesIO(source.content))
            return
        path = Path(source)
        inside = [file for file in sorted(path.rglob("*")) if file.is_file()]
        for file in [f for f in inside if not is_clutter(f.name)] if path.is_dir() else [path]:
            try:
                self.limits.check("unpacked_bytes", file.stat().st_size, file.name)
                content = file.read_bytes()
            except OSError as error:
                raise InputError(f"{file} cannot be opened: {error.strerror}.") from None
            yield from self.expand(file.as_posix(), io.BytesIO(content))

    def expand(
        self, name: str, stream: IO[bytes] | gzip.GzipFile, depth: int = 0
    ) -> Iterator[Upload]:
        if depth > _DEEPEST_ARCHIVE:
            raise InputError(f"{name} is packed too many times over. Unpack it first.")
        try:
            content = self.read(name, stream)
            packed = io.BytesIO(content)
            if content.startswith(b"\x1f\x8b"):
                self.n_bytes -= len(content)
                yield from self.expand(name, gzip.GzipFile(fileobj=packed), depth + 1)
            elif content.startswith(b"PK\x03\x04") and not is_workbook(content):
                self.n_bytes -= len(content)
                yield from self.expand_zip(name, zipfile.ZipFile(packed), depth + 1)
            elif content[257:262] == b"ustar":
                self.n_bytes -= len(content)
                with tarfile.open(fileobj=packed, mode="r:") as archive:
                    for member in archive:
                        file = member.isfile() and archive.extractfile(member)
                        if file and not is_clutter(member.name):
                            yield from self.expand(member.name, file, depth + 1)
            else:
                yield Upload(name, content)
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(
                f"{name} cannot be unpacked: it is damaged, cut short or locked by a password."
            ) from None

    def expand_zip(self, name: str, archive: zipfile.ZipFile, depth: int) -> Iterator[Upload]:
        if {"mimetype", "[Content_Types].xml"} & set(archive.namelist()):
            raise InputError(f"{name} is a document of another kind. Save it as xlsx or CSV.")
        members = [m for m in archive.infolist() if not m.is_dir() and not is_clutter(m.filename)]
        self.limits.check("unpacked_bytes", sum(member.file_size for member in members), name)
        for member in members:
            yield from self.expand(member.filename, archive.open(member), depth)

    def read(self, name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        """A large stream is measured before it is kept, so that a zip bomb costs no memory."""
        self.n_files += 1
        self.limits.check("files", self.n_files, "The upload")
        content = block = stream.read(_BLOCK)
        n_lines, is_text = 0, b"\0" not in content[:1000]  # every archive's header has a zero
        while block:
            if is_text and len(content) == _BLOCK:
                n_lines += block.count(b"\n")
                self.limits.check_shape(n_lines, 1, name)
            self.n_bytes += len(block)
            self.limits.check("unpacked_bytes", self.n_bytes, name)
            block = stream.read(_BLOCK)
        if len(content) < _BLOCK:
            return content
        stream.seek(0)
        return stream.read()
