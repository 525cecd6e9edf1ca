"""Finds the project's files that no test imports, and that Python or a plugin reads by itself."""

from __future__ import annotations

import filecmp
import glob
import os
import re
from itertools import product
from typing import Iterable, Iterator

from .modules import ModuleTracker, paths_of
from .protocol import files_below, read_text, shown
from .sessions import Session

COVERAGE_SETTINGS = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")


def coverage_settings(sessions: list[Session]) -> Iterator[str]:
    for session in sessions:
        named = re.findall(r"--cov-config[= ](\S+)", " ".join(session.words("addopts")))
        for name in (*COVERAGE_SETTINGS, *named):
            path = os.path.normpath(os.path.join(session.rootdir, name))
            if os.path.isfile(path) and (name in named or "coverage" in name + read_text(path)):
                yield path


def coverage_outputs(sessions: list[Session]) -> Iterator[str]:
    """Yields the paths that coverage's settings give to its data and its reports."""
    for path in coverage_settings(sessions):
        for section in re.split(r"(?m)^(?=\[)", read_text(path)):
            if re.match(r"\[(tool\.)?(coverage[.:])?(run|xml|html|json|lcov)\]", section):
                setting = r"""(?m)^(?:output|directory|data_file) *[=:] *["']?([^"'\n]+)"""
                yield from map(str.strip, re.findall(setting, section))


def for_coverage(sessions: list[Session], local: Iterable[str]) -> Iterator[str]:
    """Yields coverage's settings, and the modules beside the `local` ones.

    Without these, a limit would not apply, and a module that no test imports would not count as
    uncovered.
    """
    yield from coverage_settings(sessions)
    tops = [session.rootdir + "/" for session in sessions]
    for folder in {os.path.dirname(path) for path in local if path.startswith(tuple(tops))}:
        yield from glob.glob(glob.escape(folder) + "/*.py")
        yield from map(os.path.dirname, glob.glob(glob.escape(folder) + "/*/__init__.py"))


def stale_installs(modules: ModuleTracker, folders: Iterable[str]) -> Iterator[str]:
    """Yields a warning for each installed module of which one of `folders` has another version."""
    installed = (path for spec in modules.installed.values() for path in paths_of(spec))
    for path, folder in product(sorted(filter(modules.is_in_site, installed)), sorted(folders)):
        own = os.path.join(folder, os.path.basename(path))
        sources = [
            os.path.relpath(each, folder) for each in files_below(own) if each.endswith(".py")
        ]
        if filecmp.cmpfiles(folder, os.path.dirname(path), sources, shallow=False)[1]:
            yield (
                f"the bundle imports {path}, as `pytest` does, and that differs from {shown(own)}; "
                "to test the working copy, install it again or with pip install -e"
            )


def metadata_files(folders: Iterable[str]) -> Iterator[str]:
    """Yields the files of any *.egg-info in `folders`, which `entry_points()` reads on sys.path."""
    for folder in sorted(set(folders)):
        for kind in ("egg", "dist"):
            for path in glob.glob(f"{glob.escape(folder)}/*.{kind}-info"):
                yield from files_below(path)
