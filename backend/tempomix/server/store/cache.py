"""Stored files never change, so what was read from them can be kept."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache

from tempomix.server.store.errors import NotFound

Loaded = dict[Path, Any]


class FileCache:
    """Files that are used together are kept together, so a large result cannot evict itself."""

    def __init__(self, n_bytes: int) -> None:
        self._largest_share = n_bytes // 2
        self._groups: LRUCache[Path, Loaded] = LRUCache(n_bytes, self._size_of)
        self._lock = Lock()
        self._loading = [Lock() for _ in range(32)]

    def read(self, group: Path, paths: Sequence[Path], load: Callable[[Path], Any]) -> list[Any]:
        # A page asks for many figures at once: one request reads the files and the rest wait.
        with self._loading[hash(group) % len(self._loading)]:
            with self._lock:
                known = self._groups.get(group, {})
            try:
                new = {path: load(path) for path in paths if path not in known}
                loaded = known | new
                if new:
                    with self._lock:
                        self._groups[group] = loaded
            except FileNotFoundError:
                raise NotFound("Its files are not in the server's data folder.") from None
        return [loaded[path] for path in paths]

    def keep(self, path: Path, value: object) -> None:
        """Spare the reading of a file that has just been written."""
        with self._lock:
            self._groups[path] = {path: value}

    def _size_of(self, loaded: Loaded) -> int:
        # Counts and tables are packed on disk, so a value takes up to thrice the room of its file.
        return min(3 * sum(path.stat().st_size for path in loaded), self._largest_share)
