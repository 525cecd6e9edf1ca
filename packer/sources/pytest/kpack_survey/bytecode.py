"""Makes hash-based .pyc files (PEP 552), which stay valid whatever times unpacked files get."""

from __future__ import annotations

import marshal
import multiprocessing
import os
import struct
import sys
import warnings
from importlib.util import MAGIC_NUMBER, source_hash

from .job import read_bytes

UNCHECKED = 0b01  # The .pyc flags for the read-only tree, where a source cannot change.
CHECKED = 0b11
FILES_PER_TASK = 40


def cache_of(source: str) -> str:
    folder, name = os.path.split(source)
    return f"{folder}/__pycache__/{name[: -len('.py')]}.{sys.implementation.cache_tag}.pyc"


def compiled(source: bytes, path: str) -> bytes:
    """Returns the marshalled code of `source`, or no bytes if this Python cannot compile it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=0))
        except (SyntaxError, ValueError, RecursionError):
            return b""


def compile_file(path: str) -> bytes:
    return compiled(read_bytes(path), path)


def installed_code(path: str) -> bytes:
    """Returns the code in the existing .pyc of `path`, or no bytes if that is missing or stale."""
    try:
        cached = read_bytes(cache_of(path))
    except OSError:
        return b""
    status = os.stat(path)
    by_time = struct.pack("<III", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
    fits = cached[4:16] == by_time or cached[8:16] == source_hash(read_bytes(path))
    return cached[16:] if fits and cached.startswith(MAGIC_NUMBER) else b""


def pyc_of(code: bytes, source: bytes, flags: int) -> bytes:
    return MAGIC_NUMBER + struct.pack("<I", flags) + source_hash(source) + code


def code_of_files(paths: list[str]) -> dict[str, bytes]:
    codes = {path: installed_code(path) for path in paths}
    rest = [path for path, code in codes.items() if not code]
    if len(rest) < FILES_PER_TASK:
        codes.update(zip(rest, map(compile_file, rest)))
    else:
        # Each process gets a fixed share of the files, so that the output is reproducible.
        with multiprocessing.get_context("fork").Pool(
            len(os.sched_getaffinity(0)), maxtasksperchild=1
        ) as pool:
            codes.update(zip(rest, pool.map(compile_file, rest, FILES_PER_TASK)))
    return codes
