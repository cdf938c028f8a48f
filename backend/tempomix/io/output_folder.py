"""Writing into a user's folder again and again, without ever losing a file of theirs."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tempomix.errors import InputError
from tempomix.io.writing import write_files


@dataclass(frozen=True)
class OutputFolder:
    """A hidden list of checksums tells our files from the user's, and from those they edited."""

    path: Path
    kind: str
    """What is written there, such as "analysis". One kind never replaces another."""

    def require_free(self, names: Iterable[str]) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder for the {self.kind}.")
        nearest = next(path for path in (self.path, *self.path.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"Nothing can be written in {nearest}. Name another folder.")
        for name in names:
            if (self.path / name).exists() and not self._is_ours(self.path / name):
                raise InputError(
                    f"That would overwrite {self.path / name}, which is not as an earlier "
                    f"{self.kind} left it. Move that file, or name another folder."
                )

    def replace(self, files: Mapping[str, bytes]) -> None:
        """No earlier file of ours stays behind, to be taken for one of these."""
        self.require_free(files)
        stale = [p for p in self.path.glob("*") if p.name not in files and self._is_ours(p)]
        checksums = json.dumps({name: _checksum(content) for name, content in files.items()})
        write_files(self.path, {**files, self._list.name: checksums.encode()})
        for path in stale:
            path.unlink()

    @property
    def _list(self) -> Path:
        return self.path / f".tempomix-{self.kind}.json"

    def _is_ours(self, path: Path) -> bool:
        checksums = json.loads(self._list.read_bytes()) if self._list.exists() else {}
        return path.name in checksums and checksums[path.name] == _checksum(path.read_bytes())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
