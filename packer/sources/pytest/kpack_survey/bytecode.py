"""Finds or makes the bytecode of the packed sources.

It is hash-based (PEP 552), so it stays valid whatever times the unpacked files get.
"""

from __future__ import annotations

import marshal
import multiprocessing
import os
import struct
import sys
import warnings
from importlib.util import MAGIC_NUMBER, source_hash
from typing import Iterator

from .protocol import read_bytes

UNCHECKED = 0b01  # The .pyc flags for the read-only tree, where a source cannot change.
CHECKED = 0b11
HEADER_SIZE = 16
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


def installed_code_size(path: str) -> int:
    """Returns the size of the code in the .pyc of `path`, or 0 if that is missing or stale."""
    try:
        with open(cache_of(path), "rb", buffering=0) as file:
            header, size = file.read(HEADER_SIZE), os.fstat(file.fileno()).st_size
    except OSError:
        return 0
    status = os.stat(path)
    by_time = struct.pack("<III", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
    fits = header[4:] == by_time or header[8:] == source_hash(read_bytes(path))
    return size - HEADER_SIZE if fits and header.startswith(MAGIC_NUMBER) else 0


def pyc_of(code: bytes, source: bytes, flags: int) -> bytes:
    return MAGIC_NUMBER + struct.pack("<I", flags) + source_hash(source) + code


def compile_files(paths: list[str]) -> Iterator[tuple[str, bytes]]:
    """Yields each of `paths` with its code, which is empty if it cannot be compiled."""
    if len(paths) < FILES_PER_TASK:
        yield from zip(paths, map(compile_file, paths))
        return
    # Each process gets a fixed share of the files, so that the output is reproducible.
    cores = len(os.sched_getaffinity(0))
    with multiprocessing.get_context("fork").Pool(cores, maxtasksperchild=1) as pool:
        yield from zip(paths, pool.imap(compile_file, paths, FILES_PER_TASK))
