"""Finds the data files that tests read, and corrupts one at a time.

The file itself is never written. A corrupt copy is mounted over it, for just the commands that are
to see it, so nothing is left to restore however this script ends.
"""

from __future__ import annotations

import os
import random
import re
import shutil
from pathlib import Path

from oracle import InPlace, root_of
from project import PYTHON_SETTINGS, Project, files_under

# Code is no data, and a corrupt script might do anything.
CODE_SUFFIXES = (".bash", ".cmake", ".pl", ".pm", ".py", ".pyc", ".rb", ".sh", ".tcl")
# make and meson read these files for themselves.
BUILD_STATE = re.compile(r"/(\.deps|meson-private|meson-info|meson-logs)/|[mM]akefile$|\.mk$")


def data_files(project: Project, scratch: Path) -> list[Path]:
    """Runs the tests in place, and returns the project's data that they read and do not write."""
    files = (path for tree in project.trees() for path in files_under(tree))
    candidates = {path for path in files if path.name not in PYTHON_SETTINGS and _is_data(path)}
    if not candidates:
        return []
    trace = scratch / "trace"
    trace.touch()
    started = trace.stat().st_mtime_ns
    # -z keeps the calls that succeed, -y adds the whole path, and -xx spells it in hex.
    strace = ["strace", "-f", "--seccomp-bpf", "-zy", "-xx", "-e", "trace=?open,openat"]
    InPlace(project, scratch, [*strace, "-A", "-o", str(trace)]).run()

    opened = set()
    for call in trace.read_text().splitlines():
        found = re.search(r"O_RDONLY.* = \d+<([\\x0-9a-f]+)>$", call)
        if found:
            path = bytes.fromhex(found[1].replace("\\x", "")).decode(errors="surrogateescape")
            opened.add(root_of(project) / path.lstrip("/"))
    kept = (path for path in candidates & opened if path.exists())
    return sorted(path for path in kept if path.stat().st_ctime_ns < started)


def _is_data(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK) or path.suffix in CODE_SUFFIXES:
        return False
    if BUILD_STATE.search(str(path)):
        return False
    with path.open("rb") as file:
        start = file.read(4)
    return start != b"" and not start.startswith((b"\x7fELF", b"#!"))


def corrupt(path: Path, scratch: Path, chance: random.Random) -> list[str]:
    """Returns the start of a command that sees `path` with a bit flipped in some of its bytes."""
    contents = bytearray(path.read_bytes())
    for offset in chance.sample(range(len(contents)), min(1 + len(contents) // 8, 1000)):
        contents[offset] ^= 1
    copy = scratch / "corrupt"
    copy.unlink(missing_ok=True)
    copy.write_bytes(contents)
    shutil.copystat(path, copy)  # A newer file would have make build again.
    return ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--bind", str(copy), str(path)]
