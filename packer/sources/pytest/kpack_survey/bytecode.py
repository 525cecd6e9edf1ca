"""Makes .pyc files that do not depend on times, since unpacked files have other ones (PEP 552)."""

from __future__ import annotations

import marshal
import multiprocessing
import os
import struct
import sys
import warnings
from importlib.util import MAGIC_NUMBER, source_hash

from .job import read_bytes

UNCHECKED = 0b01  # For the tree that is read-only.
CHECKED = 0b11
WORTH_A_POOL = 40


def cache_of(source: str) -> str:
    folder, name = os.path.split(source)
    return f"{folder}/__pycache__/{name[: -len('.py')]}.{sys.implementation.cache_tag}.pyc"


def compiled(source: bytes, path: str) -> bytes:
    """Empty for a file that is not for this Python."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=0))
        except (SyntaxError, ValueError, RecursionError):
            return b""


def compile_file(path: str) -> bytes:
    return compiled(read_bytes(path), path)


def installed_code(path: str) -> bytes:
    """What the installer compiled, if that still fits the source."""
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
    if len(rest) < WORTH_A_POOL:
        codes.update(zip(rest, map(compile_file, rest)))
    else:
        # Each takes a fixed share, so that the same files give the same bytes.
        with multiprocessing.get_context("fork").Pool(
            len(os.sched_getaffinity(0)), maxtasksperchild=1
        ) as pool:
            codes.update(zip(rest, pool.map(compile_file, rest, WORTH_A_POOL)))
    return codes
