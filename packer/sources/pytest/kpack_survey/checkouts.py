"""Keeps track of packages that lie in someone's working folder, and do not come among the tests.

An editable install, PYTHONPATH or a link in site-packages may lead to such a folder. Unlike an
installed wheel, it may hold credentials, and its code may read the files around it.
"""

from __future__ import annotations

import functools
import os
from itertools import islice, takewhile
from typing import Iterator

from .modules import BASE_PREFIX, PREFIX, STANDARD_LIBRARY, site_folders
from .protocol import TOP_MARKERS, folder_and_parents, is_within, walk_package


def project_above(path: str) -> list[str]:
    """Returns the folders above `path`, up to the top of its project, if that is near."""
    folders = list(islice(folder_and_parents(path), 4))
    for count, folder in enumerate(folders):
        is_top = any(os.path.exists(os.path.join(folder, name)) for name in TOP_MARKERS)
        if is_top and folder != os.path.expanduser("~"):
            return folders[1 : count + 1]
    return []


class Checkouts:
    def __init__(self) -> None:
        self._installed = [STANDARD_LIBRARY, *site_folders()]
        self._real_path = functools.lru_cache(maxsize=None)(os.path.realpath)
        self._packages: set[str] = set()
        self._passed_over: set[str] = set()

    def _is_installed(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._installed)

    def _leads_out(self, path: str) -> bool:
        return not self._is_installed(self._real_path(path))

    def link_above(self, folder: str) -> str:
        """Returns the link by which `folder`, in site-packages, leaves the environment, or ""."""
        return ["", *takewhile(self._leads_out, folder_and_parents(folder))][-1]

    def files_of(self, package: str) -> list[str]:
        """Returns the files to pack of the module or package at the path `package`."""
        files, passed_over = walk_package(package, follow_links=True)
        if self._leads_out(package):
            self._packages.add(package)
            self._passed_over.update(passed_over)
        return files

    def package_of(self, folder: str) -> str:
        """Returns the package that holds `folder`, or "" if `folder` is in the environment."""
        if not self._leads_out(folder):
            return ""
        known = (each for each in folder_and_parents(folder) if each in self._packages)
        is_in_prefix = any(is_within(folder, each) for each in (PREFIX, BASE_PREFIX))
        is_linked = self._is_installed(folder)
        holds_module = any(os.path.dirname(each) == folder for each in self._packages)
        return next(known, folder if holds_module or is_linked or not is_in_prefix else "")

    def surroundings(self) -> Iterator[str]:
        """Yields the paths that were passed over in the packages, and those around the packages."""
        yield from self._passed_over
        for package in self._packages:
            for folder in [] if self._is_installed(package) else project_above(package):
                names = set(os.listdir(folder)) - {"__pycache__"}
                yield from (os.path.join(folder, name) for name in names)
