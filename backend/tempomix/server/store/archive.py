"""Plain data in one file: a zip of a JSON manifest, NumPy arrays and Parquet tables.

A file names no type, and so never says what code to run.
"""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tempomix.server.store.errors import DiskFull, NewerFormat

MANIFEST = "manifest.json"


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Write beside `path`, then rename, so that a reader finds all of the file or none of it."""
    partial = path.with_name(f"{uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFull from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_archive(path: Path, version: int, plain: object) -> None:
    with replacing(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format": version, "value": _pack(plain, archive)}))


def read_archive(path: Path, newest: int) -> tuple[int, Any]:
    """The file's format version, and its data."""
    with ZipFile(path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > newest:
            raise NewerFormat("A stored file")
        return manifest["format"], _unpack(manifest["value"], archive)


def _pack(value: Any, archive: ZipFile) -> Any:
    member = str(len(archive.filelist))
    match value:
        case np.ndarray() if value.dtype == object:
            return {"objects": value.tolist()}
        case np.ndarray() if (narrow := _narrowed(value)) is not None:
            return {"doubles": _pack(narrow, archive)}
        case np.ndarray():
            with archive.open(f"{member}.npy", "w", force_zip64=True) as file:
                np.save(file, value, allow_pickle=False)
            return {"array": f"{member}.npy"}
        case pd.DataFrame():
            # Parquet wants unique text for column names, which a user's table need not have.
            numbered = value.set_axis(map(str, range(value.shape[1])), axis="columns")
            archive.writestr(f"{member}.parquet", numbered.to_parquet())
            return {"table": f"{member}.parquet", "columns": value.columns.tolist()}
        case list():
            return [_pack(item, archive) for item in value]
        case dict():
            return {"fields": {key: _pack(item, archive) for key, item in value.items()}}
    return value


def _narrowed(array: np.ndarray) -> np.ndarray | None:
    """In single precision if that loses nothing, as with most counts. It halves an upload."""
    if array.dtype != np.float64:
        return None
    with np.errstate(over="ignore"):
        narrow = array.astype(np.float32)
    return narrow if ((narrow == array) | np.isnan(narrow)).all() else None


def _unpack(packed: Any, archive: ZipFile) -> Any:
    match packed:
        case {"objects": items}:
            return np.array(items, dtype=object)
        case {"doubles": narrow}:
            return _unpack(narrow, archive).astype(np.float64)
        case {"array": member}:
            with archive.open(member) as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        case {"table": member, "columns": columns}:
            table = pq.ParquetFile(pa.BufferReader(archive.read(member))).read(use_threads=False)
            return table.to_pandas(use_threads=False).set_axis(columns, axis="columns")
        case {"fields": fields}:
            return {key: _unpack(item, archive) for key, item in fields.items()}
        case list():
            return [_unpack(item, archive) for item in packed]
    return packed
