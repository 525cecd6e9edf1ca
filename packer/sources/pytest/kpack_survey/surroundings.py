"""Finds the project's files that no test imports, and that Python or a plugin reads by itself."""

from __future__ import annotations

import glob
import os
import re
from typing import Iterable, Iterator

from .protocol import files_below, read_text
from .sessions import Session

COVERAGE_SETTINGS = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")


def for_coverage(sessions: list[Session], local: Iterable[str]) -> Iterator[str]:
    """Yields coverage's settings, and the modules beside the `local` ones.

    Without these, a limit would not apply, and a module that no test imports would not count as
    uncovered.
    """
    for session in sessions:
        named = re.findall(r"--cov-config[= ](\S+)", " ".join(session.words("addopts")))
        for name in (*COVERAGE_SETTINGS, *named):
            path = os.path.normpath(os.path.join(session.rootdir, name))
            if os.path.isfile(path) and (name in named or "coverage" in name + read_text(path)):
                yield path
    tops = [session.rootdir + "/" for session in sessions]
    for folder in {os.path.dirname(path) for path in local if path.startswith(tuple(tops))}:
        yield from glob.glob(glob.escape(folder) + "/*.py")
        yield from map(os.path.dirname, glob.glob(glob.escape(folder) + "/*/__init__.py"))


def metadata_files(folders: Iterable[str]) -> Iterator[str]:
    """Yields the files of any *.egg-info in `folders`, which `entry_points()` reads on sys.path."""
    for folder in sorted(set(folders)):
        for kind in ("egg", "dist"):
            for path in glob.glob(f"{glob.escape(folder)}/*.{kind}-info"):
                yield from files_below(path)
