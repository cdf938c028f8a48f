"""How loops are compiled, and how the compiled code is kept between runs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile

# NaN marks a missing cell, so the fast-math flags that assume there is none stay off.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    # Kernels are inlined too. Otherwise a call reaches one copy of its target when freshly
    # compiled and another when loaded from the cache, and the two round differently.
    "forceinline": True,
}
_SOURCES = sorted(Path(str(files("tempomix.stats"))).rglob("*.py"))
_SOURCE_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).digest()


class _KernelCache(FunctionCache):
    """Numba's own cache watches only a kernel's file, and not the files that it inlines."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = self._impl.filename_base
        self._cache_file = IndexDataCacheFile(self._cache_path, name, _SOURCE_DIGEST)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return njit(**_OPTIONS)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial loop that releases the interpreter's lock."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    # Numba raises this if no folder is writable. Each process then compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = _KernelCache(function)
    return compiled
