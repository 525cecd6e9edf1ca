"""Follows imports from the tests, and classifies the modules by where they come from."""

from __future__ import annotations

import functools
import glob
import importlib.util
import os
import re
import site
import sys
import sysconfig
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from typing import Callable

from .editable import FIRST, LAST, specs_from_hooks
from .imports import Import, Need, read_source
from .protocol import Job, folder_and_parents, is_within, read_bytes, shown, walk_package

PREFIX = os.path.realpath(sys.prefix)
BASE_PREFIX = os.path.realpath(sys.base_prefix)
STANDARD_LIBRARY = os.path.realpath(sysconfig.get_path("stdlib"))
# A line of a .pth file by which one environment takes in the packages of another.
ADDS_SITE = re.compile(rb"""(?m)^import site; *site\.addsitedir\(["'](/[^"']+)["']\)$""")


@functools.lru_cache(maxsize=None)
def site_folders() -> list[str]:
    folders = [
        os.path.realpath(each) for each in (*site.getsitepackages(), site.getusersitepackages())
    ]
    for folder in folders:
        for path in filter(os.path.isfile, sorted(glob.glob(glob.escape(folder) + "/*.pth"))):
            lines = ADDS_SITE.findall(read_bytes(path)) if os.access(path, os.R_OK) else []
            added = (os.path.realpath(os.fsdecode(each)) for each in lines)
            folders += (each for each in added if each not in folders)
    return folders


def paths_of(spec: ModuleSpec) -> list[str]:
    """Returns the folders of the package that `spec` describes, or the file of a module."""
    paths = list(spec.submodule_search_locations or [])
    if spec.has_location and os.path.dirname(str(spec.origin)) not in paths:
        paths.append(str(spec.origin))
    return [os.path.abspath(path) for path in paths if path and os.path.exists(path)]


def is_from_hook(spec: ModuleSpec) -> bool:
    return spec.loader_state in (FIRST, LAST)


def module_row(name: str, spec: ModuleSpec, packed_path: Callable[[str], str]) -> list[str]:
    """Returns the line of the settings from which kpack_settings.py finds the module again."""
    origin = packed_path(resolve_parent(str(spec.origin))) if spec.has_location else ""
    folders = map(resolve_parent, filter(os.path.isdir, paths_of(spec)))
    key = spec.loader_state if is_from_hook(spec) else LAST
    return [key, name, origin, *map(packed_path, folders)]


def find_installed(top: str) -> dict[str, ModuleSpec]:
    """Returns the spec of the module `top`, with those of its parts that lie elsewhere."""
    try:
        specs = specs_from_hooks(top)
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return {}
    if spec is None:
        return {}
    # sys.path wins over a hook that is asked after it.
    if top not in specs or (
        specs[top].loader_state == LAST and PathFinder.find_spec(top) and paths_of(spec)
    ):
        specs[top] = spec
    return specs


def resolve_parent(path: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def folders_for_sys_path(source: str, texts: set[str]) -> set[str]:
    """Returns the folders that the file `source` might add to sys.path.

    These are its nearest three ancestors, and their subfolders that its strings `texts` name.
    """
    names = {name for text in texts for name in text.split("/") if re.fullmatch(r"\w[\w.-]*", name)}
    ancestors = folder_and_parents(os.path.dirname(source))
    waiting = [each for each in ancestors if each.count("/") > 1][:3]
    folders: set[str] = set()
    while waiting:
        folder = waiting.pop()
        if folder not in folders and os.path.isdir(folder) and os.access(folder, os.R_OK):
            folders.add(folder)
            below = (os.path.join(folder, name) for name in names.intersection(os.listdir(folder)))
            waiting += (path for path in below if not os.path.islink(path))
    return folders


def contains_module(folder: str, found: Import) -> bool:
    """Returns whether `folder` has a real file for the import `found`.

    Python treats any folder without __init__.py as a package, but its name may match by chance.
    """
    path = os.path.join(folder, *found.module.split("."))
    ends = [path, *(os.path.join(path, name) for name in found.names)]
    specs = (PathFinder.find_spec(name, [top]) for top, name in map(os.path.split, ends))
    return any(spec and spec.has_location for spec in specs)


@dataclass
class SearchPath:
    """The folders in which to look for the project's own modules."""

    first: list[str]  # The folders at the start of sys.path when the test runs.
    # Fallback folders, which are on sys.path only under `python -m pytest` or if the test adds
    # them.
    last: list[str]


class ModuleTracker:
    def __init__(self, job: Job) -> None:
        self.local: set[str] = set()  # The project's files and folders to pack with the tests.
        self.used_fallbacks: set[str] = set()  # The folders of SearchPath.last that were used.
        self.installed: dict[str, ModuleSpec] = {}
        self.standard: set[str] = set()
        self.missing: dict[str, tuple[Need, str]] = {}  # With the importing file and line.
        self.from_outside: dict[str, Need] = {}  # Installed, missing, or left to the target.
        self.read: dict[str, Need] = {}  # The source files that have been scanned.
        self.programs: set[str] = set()  # The programs that those files seem to start.
        self.texts: set[str] = set()  # The string constants in those files.
        self.names: set[str] = set()  # The dotted names that those files import, with parents.
        # The folders of the projects that the tests belong to, and the modules that are installed
        # from there, as by `pip install -e`.
        self.projects: list[str] = []
        self.own: dict[str, ModuleSpec] = {}
        self._foreign: set[str] = set()  # The paths of the other modules outside site-packages.
        self._job = job
        self._sites = site_folders()
        self._built = {os.path.basename(each): os.path.dirname(each) for each in job.built_packages}
        self._waiting: list[tuple[str, Need, SearchPath]] = []
        self._listed: set[str] = set()
        self._packed = {file for given in job.inputs for file in given.files}
        self._by_name: dict[str, list[str]] = {}
        for file in sorted([*self._packed, *job.data_files]):
            path = os.path.dirname(file) if file.endswith("/__init__.py") else file[: -len(".py")]
            self._by_name.setdefault(os.path.basename(path), []).append(os.path.dirname(path))

    def is_in_site(self, path: str) -> bool:
        return any(is_within(resolve_parent(path), folder) for folder in self._sites)

    def _is_in_project(self, path: str) -> bool:
        return not self.is_in_site(path) and any(is_within(path, each) for each in self.projects)

    def _is_foreign(self, file: str) -> bool:
        """Returns whether `file` is in an installed package, which brings its own parts."""
        return file not in self._packed and any(is_within(file, each) for each in self._foreign)

    def is_among_tests(self, path: str) -> bool:
        return path in self._packed

    def add_file(self, path: str, need: Need, search: SearchPath) -> None:
        self._waiting.append((path, need, search))
        while self._waiting:
            self._read(*self._waiting.pop())

    def add_import(self, found: Import, importer: str, search: SearchPath) -> None:
        self._follow(found, importer, search)
        if self._waiting:
            self.add_file(*self._waiting.pop())

    def add_local(self, path: str, search: SearchPath) -> None:
        if not self._is_in_input(path):
            self.local.add(path)
            self._queue_package(path, search)

    def add_built_packages(self) -> None:
        """Follows the imports of the built packages, which a test may load by their paths."""
        search = SearchPath([], [])
        for path in self._job.built_packages:
            self._queue_package(path, search)
            self.add_import(Import(os.path.basename(path), 1, Need.WARNING), path, search)

    def keep_whole(self, root: str) -> None:
        """Makes local each installed module that Python will seek below `root`, with the tests.

        That holds if the module's folder on sys.path has a local file.
        """
        above = {folder for path in self.local for folder in folder_and_parents(path)}
        for path in self._foreign:
            folder = os.path.dirname(path)
            if folder in above and is_within(folder, root) and not self._is_in_input(path):
                self.local.add(path)

    def _is_in_input(self, path: str) -> bool:
        return any(is_within(path, given.path) for given in self._job.inputs)

    def _queue_package(self, path: str, search: SearchPath) -> None:
        """Queues every source in the package `path`, which may import any by a computed name."""
        if path in self._listed or self.is_in_site(path):
            return
        self._listed.add(path)
        sources = (file for file in walk_package(path)[0] if file.endswith(".py"))
        self._waiting += ((file, Need.NOTHING, search) for file in sources)

    def _read(self, path: str, need: Need, search: SearchPath) -> None:
        if self.read.get(path, -1) >= need:
            return
        self.read[path] = need
        source = read_bytes(path)
        scanner = read_source(source)
        self.programs |= scanner.programs
        self.texts |= scanner.texts
        if b"sys.path" in source and not self._is_foreign(path):
            search.last += sorted(folders_for_sys_path(path, scanner.texts) - set(search.last))
        for found in scanner.imports:
            found.need = min(found.need, need)
            self._follow(found, path, search)

    def _note_names(self, found: Import) -> None:
        parts = ("." * found.level + found.module).split(".")
        self.names.update(".".join(parts[: end + 1]) for end in range(len(parts)))
        self.names.update(".".join([*parts, name]) for name in found.names)

    def _follow(self, found: Import, importer: str, search: SearchPath) -> None:
        self._note_names(found)
        if found.level > 0:
            folders = list(folder_and_parents(os.path.dirname(importer)))
            self._queue_sources(folders[min(found.level, len(folders)) - 1], found, search)
            return
        top = found.module.partition(".")[0]
        if top in sys.builtin_module_names or top == "__main__":
            return
        if top in self._built:
            self._queue_sources(self._built[top], found, search)
            return
        is_host_module = top in self._job.host_modules
        if not is_host_module and (
            self._find_local(search.first, found, search, is_sure=True)
            or self._find_installed(top, found.need, search)
            or self._find_by_fallback(top, found, importer, search)
        ):
            return
        self.from_outside[top] = max(found.need, self.from_outside.get(top, Need.NOTHING))
        if not is_host_module and found.need > self.missing.get(top, (Need.NOTHING, ""))[0]:
            self.missing[top] = (found.need, f"{shown(importer)}:{found.line}")

    def _find_local(
        self, folders: list[str], found: Import, search: SearchPath, *, is_sure: bool
    ) -> str:
        """Returns the first of `folders` that provides `found`, or "", and queues its sources.

        A folder without __init__.py counts only if `is_sure` is false. Callers allow that last, as
        Python does.
        """
        for folder in folders:
            spec = PathFinder.find_spec(found.module.partition(".")[0], [folder])
            if spec is None or not (
                spec.has_location or (not is_sure and contains_module(folder, found))
            ):
                continue
            for path in paths_of(spec):
                if not any(is_within(file, path) for file in self._job.data_files):
                    self.add_local(path, search)
            self._queue_sources(folder, found, search)
            return folder
        return ""

    def _find_by_fallback(self, top: str, found: Import, importer: str, search: SearchPath) -> bool:
        beside = [os.path.dirname(importer), *self._by_name.get(top, [])]
        if self._find_local(search.first, found, search, is_sure=False):
            return True
        folder = self._find_local(search.last, found, search, is_sure=False)
        self.used_fallbacks.add(folder)
        if folder or self._is_foreign(importer):
            return bool(folder)
        return bool(self._find_local(beside, found, search, is_sure=True))

    def _find_installed(self, top: str, need: Need, search: SearchPath) -> bool:
        specs = {top: self.installed[top]} if top in self.installed else find_installed(top)
        if not specs:
            return False
        paths = [resolve_parent(path) for spec in specs.values() for path in paths_of(spec)]
        is_standard = all(is_within(path, STANDARD_LIBRARY) for path in paths)
        if is_standard and not any(map(self.is_in_site, paths)) and not is_from_hook(specs[top]):
            self.standard.add(top)
            return True
        self.installed.update(specs)
        for path in filter(self._is_in_project, paths):
            self.own.update(specs)
            self.add_local(path, search)
        if top not in self.own:
            self._foreign.update(path for path in paths if not self.is_in_site(path))
            self.from_outside[top] = max(need, self.from_outside.get(top, Need.NOTHING))
        for path in paths if self._job.embed else []:
            self._queue_package(path, search)
        return True

    def _queue_sources(self, folder: str, found: Import, search: SearchPath) -> None:
        """Queues the module `found` in `folder`, its parent packages and its named submodules."""
        paths = [folder] if found.level > 0 else []
        for part in filter(None, found.module.split(".")):
            folder = os.path.join(folder, part)
            paths.append(folder)
        for path in paths + [os.path.join(folder, name) for name in found.names]:
            for file in filter(os.path.isfile, (path + ".py", os.path.join(path, "__init__.py"))):
                if not self.is_in_site(file):
                    self._waiting.append((file, found.need, search))
