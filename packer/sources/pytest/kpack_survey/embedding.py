"""Lays out an interpreter with its standard library and distributions.

Their files go below system/, at their paths on the build machine. Only the interpreter is a
program, so only it must be created for each run. Links make python/base/ look like its
installation, and python/ like a virtual environment based on that. The interpreter thus finds
everything without an environment variable, which child processes would inherit.
"""

from __future__ import annotations

import functools
import os
import pkgutil
import re
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from typing import Iterable

from .bytecode import (
    CHECKED,
    HEADER_SIZE,
    UNCHECKED,
    cache_of,
    compile_files,
    compiled,
    installed_code_size,
    pyc_of,
)
from .checkouts import Checkouts
from .distributions import Distribution
from .modules import (
    ADDS_SITE,
    BASE_PREFIX,
    PREFIX,
    STANDARD_LIBRARY,
    ModuleTracker,
    is_from_hook,
    module_row,
    paths_of,
    resolve_parent,
    site_folders,
)
from .protocol import (
    AnswerBuilder,
    Outsider,
    Role,
    files_below,
    folder_and_parents,
    is_within,
    read_bytes,
    walk_package,
)

OWN_SITE = f"{PREFIX}/lib/{os.path.basename(STANDARD_LIBRARY)}/site-packages"

NOT_STANDARD = {"site-packages", "dist-packages", "__pycache__"}

# Large parts of the standard library, each with its modules. Python's own tests come only if the
# tests import them, and with --python-imports-only the same holds for the other parts.
ON_REQUEST = {
    r"(.*/)?(test|tests|idle_test)/|lib-dynload/(_test|_xx|xx|_ctypes_test)": {"test"},
    r"tkinter/|turtle|idlelib/|lib-dynload/_tkinter": {"tkinter", "turtle", "idlelib"},
    r"ensurepip/": {"ensurepip", "venv"},
}
NEVER_PACKED = r"config-\d|sitecustomize\.py"  # Build files, and this machine's settings.

# Code appended to standard modules that would otherwise use paths of the build machine.
ADDITIONS = {
    "ctypes/util.py": """
    def find_library(name, _on_host=find_library):
        return _kpack.find_packed_library(name) or _on_host(name)
""",
    "zoneinfo/__init__.py": """
    if "PYTHONTZPATH" not in __import__("os").environ:
        reset_tzpath([*_kpack.settings.paths("zoneinfo"), *_tzpath.TZPATH, "/usr/share/zoneinfo"])
""",
    "ssl.py": """
    def _set_default_verify_paths(self, _usual=SSLContext.set_default_verify_paths):
        _usual(self)
        if get_default_verify_paths()[:2] == (None, None) and _kpack.host_certificates():
            self.load_verify_locations(_kpack.host_certificates())
    SSLContext.set_default_verify_paths = _set_default_verify_paths
""",
}
# pytest writes the bytecode of its plugins beside them, in any process that a test may start.
FOR_PYTEST = """
    get_cache_dir = _kpack.settings.pytest_cache_finder(get_cache_dir)
"""
# kpack_site is not loaded under -S, or in a virtual environment that a test has made.
IF_KPACK_SITE = '\n_kpack = __import__("sys").modules.get("kpack_site")\nif _kpack:'


class EmbeddedPython:
    def __init__(
        self, builder: AnswerBuilder, modules: ModuleTracker, launcher_sources: dict[str, bytes]
    ) -> None:
        self._builder = builder
        self._modules = modules
        self._launcher_sources = launcher_sources
        self.shared: dict[str, Role] = {}  # The files that go below system/.
        self.checkouts = Checkouts()
        self._search_folders: set[str] = set()  # Those of sys.path that have packed modules.

    def add_distribution(self, distribution: Distribution, role: Role) -> None:
        files = list(distribution.files())
        outside = (file for file in files if not is_within(file, distribution.folder))
        programs = {file for file in outside if os.path.dirname(file).endswith("/bin")}
        # `setup.py develop` installs console scripts, and no RECORD that would list them.
        if not distribution.recorded and distribution.folder not in site_folders():
            scripts = (f"{os.path.dirname(sys.executable)}/{n}" for n in distribution.programs)
            programs.update(filter(os.path.isfile, scripts))
        for file in programs:
            if role != Role.SPARE or os.access(file, os.R_OK):
                self._add_program(file)
        self.add_files((file for file in files if file not in programs), role)
        self.add_to_path(distribution.folder)

    def add_module(self, name: str, spec: ModuleSpec, role: Role) -> None:
        """Adds the module `name`, whose files no distribution lists, as in an editable install."""
        paths = [resolve_parent(path) for path in paths_of(spec)]
        on_path = set(map(os.path.realpath, sys.path))
        for path in paths:
            if not self._builder.is_local(path):
                self._add_shared(self.checkouts.files_of(path), role)  # With any local parts.
        if is_from_hook(spec) or not all(os.path.dirname(path) in on_path for path in paths):
            self._builder.set(*module_row(name, spec, self._packed_path))
        for path in paths:
            if os.path.dirname(path) in on_path:
                self.add_to_path(os.path.dirname(path))

    def add_files(self, files: Iterable[str], role: Role) -> None:
        self._add_shared((file for file in files if not self._builder.is_local(file)), role)

    def _add_shared(self, files: Iterable[str], role: Role) -> None:
        for file in files:
            if self.shared.get(file, -1) >= role:
                continue
            # The answer is in UTF-8, and Python could not import a file with another name anyway.
            if role != Role.SPARE or (os.access(file, os.R_OK) and file.isprintable()):
                self.shared[file] = role

    def add_to_path(self, folder: str) -> None:
        self._search_folders.add(folder)

    def finish(self, test_files: set[str], *, imports_only: bool) -> None:
        self._add_standard_library(imports_only)
        self._add_headers()
        for name in ("kpack_site.py", "kpack_settings.py"):
            self._generate_module(f"system{OWN_SITE}/{name}", self._launcher_sources[name])
        self._builder.generate(f"system{OWN_SITE}/!kpack.pth", b"import kpack_site\n")
        for name, source in self._launcher_sources.items():
            self._generate_module(f"loader/python/{name}", source)
        self._builder.answer.links["python/kpack"] = "loader/python"
        if not imports_only or self._uses_time_zones():
            self._add_time_zones()
        self._add_archives()
        self._write_search_path()
        self._list_neighbours()
        self._add_prefixes()
        self._list_shared(self._change_files())
        self._compile_local(test_files)

    def packed_paths(self) -> set[str]:
        """Returns the shared files, and the folders above them."""
        folders = set(map(os.path.dirname, self.shared))
        return {above for each in folders for above in folder_and_parents(each)}.union(self.shared)

    def _packed_path(self, path: str) -> str:
        is_above_local = any(is_within(each, path) for each in self._builder.answer.local)
        is_in_root = is_within(path, self._builder.answer.root) and path not in site_folders()
        if self._builder.is_local(path) or (is_above_local and is_in_root):
            return self._builder.path_from_prefix(self._builder.local_entry(path))
        return self._shared_path(path)

    def _shared_path(self, path: str) -> str:
        for place, prefix in (("", PREFIX), ("base", BASE_PREFIX)):
            if is_within(path, prefix) and path != prefix:
                return os.path.join(place, os.path.relpath(path, prefix))
        return self._builder.path_from_prefix("system" + path)

    def _add_archives(self) -> None:
        """Adds each zip file on sys.path, apart from the one that this code runs from."""
        for entry in map(os.path.realpath, sys.path):
            archives = list(filter(os.path.isfile, folder_and_parents(entry)))
            if archives and not is_within(entry, os.path.realpath(self._builder.folder)):
                self.add_files(archives, Role.SPARE)
                self.add_to_path(entry)

    def _list_neighbours(self) -> None:
        packed = self.packed_paths()
        for path in sorted(set(self.checkouts.surroundings())):
            if path not in packed and path.isprintable():
                self._builder.answer.outsiders.append(Outsider(path, self._shared_path(path), ""))

    def _write_search_path(self) -> None:
        """Lists sys.path in its order, which decides between two installed copies of a module."""
        standard = {STANDARD_LIBRARY, os.path.join(STANDARD_LIBRARY, "lib-dynload")}
        packed = self.packed_paths()
        for folder in map(os.path.realpath, sys.path):
            if folder in standard or folder in self._search_folders or folder == OWN_SITE:
                self._builder.set("path", self._packed_path(folder))
                # A folder among the tests may also have modules that no test imports.
                if self._has_shared_module(folder, packed):
                    self._builder.set("path", self._shared_path(folder))
                if folder in site_folders() and folder != OWN_SITE:
                    self._builder.set("site", self._packed_path(folder))

    def _has_shared_module(self, folder: str, packed: set[str]) -> bool:
        found = (os.path.join(folder, each.name) for each in pkgutil.iter_modules([folder]))
        is_moved = self._packed_path(folder) != self._shared_path(folder)
        return is_moved and any({f"{each}.py", f"{each}/__init__.py"} & packed for each in found)

    def _add_program(self, path: str) -> None:
        """Adds the program at `path` to python/bin. The launcher rewrites a script's #! line."""
        name = os.path.basename(path)
        with open(path, "rb") as file:
            start = file.read(512)
        # pip starts a script through sh where the interpreter's path is long or has a space.
        line = re.match(rb"#!/bin/sh\n'''exec'.*\n' '''\n|#!.*python.*\n", start)
        if line:
            script = b"#!python\n" + read_bytes(path)[line.end() :]
            self._builder.generate(f"python/bin/{name}", script)
        else:
            self._builder.answer.files[f"python/bin/{name}"] = path
        self._builder.answer.scripts_on_path |= name in self._modules.programs or (
            name in self._modules.texts and name not in self._modules.installed
        )

    def _add_standard_library(self, imports_only: bool) -> None:
        imported = self._modules.standard
        unimported = {part: names for part, names in ON_REQUEST.items() if not names & imported}
        left_out = [part for part, names in unimported.items() if imports_only or "test" in names]
        is_left_out = re.compile("|".join([NEVER_PACKED, *left_out])).match
        is_spare = re.compile("|".join([NEVER_PACKED, *unimported])).match
        start = len(STANDARD_LIBRARY) + 1
        for name in os.listdir(STANDARD_LIBRARY):
            if name in NOT_STANDARD or is_left_out(name + "/"):
                continue
            for file in files_below(os.path.join(STANDARD_LIBRARY, name)):
                if not is_left_out(file[start:]):
                    self.shared[file] = Role.SPARE if is_spare(file[start:]) else Role.IMPORTED

    def _add_headers(self) -> None:
        """Adds Python.h and its kin, with which Triton and others build modules as they run."""
        answer = self._builder.answer
        named = sysconfig.get_config_var("INCLUDEPY") or ""
        folder = os.path.realpath(named)
        if not os.path.isfile(os.path.join(named, "Python.h")):
            return
        self.add_files(files_below(folder), Role.SPARE)
        answer.old_paths[named] = "system" + folder
        # Debian's pyconfig.h includes another, which a compiler of the target's must find too.
        above, name = os.path.split(folder)
        below = os.path.join(sysconfig.get_config_var("MULTIARCH") or "", name, "pyconfig.h")
        if below != f"{name}/pyconfig.h" and os.path.isfile(os.path.join(above, below)):
            answer.files[f"system{folder}/{below}"] = os.path.join(above, below)

    def _generate_module(self, entry: str, source: bytes) -> None:
        self._builder.generate(entry, source)
        self._builder.generate(cache_of(entry), pyc_of(compiled(source, entry), source, UNCHECKED))

    def _change_files(self) -> set[str]:
        """Generates the shared files that cannot come as they are, and returns their paths."""
        additions = {os.path.join(STANDARD_LIBRARY, name): ADDITIONS[name] for name in ADDITIONS}
        changed = set()
        for path in self.shared:
            is_rewriter = path.endswith("/_pytest/assertion/rewrite.py")
            if is_rewriter or path in additions:
                addition = IF_KPACK_SITE + (FOR_PYTEST if is_rewriter else additions[path])
                self._generate_module("system" + path, read_bytes(path) + addition.encode())
                changed.add(path)
            elif path.endswith(".pth") and os.path.dirname(path) in site_folders():
                # The folders that it names are in the settings, and on the target may be another's.
                lines = ADDS_SITE.sub(b"", read_bytes(path))
                self._builder.generate("system" + path, re.sub(rb"(?m)^/.*", b"", lines))
                changed.add(path)
        return changed

    def _list_shared(self, changed: set[str]) -> None:
        answer = self._builder.answer
        to_compile = []
        package_of = functools.lru_cache(maxsize=None)(self.checkouts.package_of)
        for path, role in sorted(self.shared.items()):
            if path in changed:
                continue
            answer.shared.setdefault(role.name.lower(), []).append(path)
            if package := package_of(os.path.dirname(path)):
                answer.outsiders.append(Outsider(path, self._shared_path(path), package))
            size = installed_code_size(path) if path.endswith(".py") else 0
            if size:
                answer.bytecode.append((cache_of(path), None, HEADER_SIZE, size))
            elif path.endswith(".py") and role != Role.SPARE:
                to_compile.append(path)
        with open(os.path.join(self._builder.folder, "bytecode"), "wb") as file:
            for path, code in compile_files(to_compile):
                if code:
                    answer.bytecode.append((cache_of(path), file.name, file.tell(), len(code)))
                    file.write(code)

    def _uses_time_zones(self) -> bool:
        def is_installed_source(path: str) -> bool:
            is_standard = is_within(path, STANDARD_LIBRARY) and "-packages/" not in path
            return path.endswith(".py") and not is_standard and "/tests/" not in path

        sources = filter(is_installed_source, self.shared)
        return "zoneinfo" in self._modules.standard or any(
            b"zoneinfo" in read_bytes(path) for path in sources
        )

    def _add_time_zones(self) -> None:
        folders = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
        for folder in [os.path.realpath(each) for each in folders if os.path.isdir(each)][:1]:
            left_out = tuple(f"{folder}/{name}" for name in ("right/", "posix/", "localtime"))
            files = files_below(folder)
            self.add_files((file for file in files if not file.startswith(left_out)), Role.SPARE)
            self._builder.set("zoneinfo", self._packed_path(folder))

    def _compile_local(self, test_files: set[str]) -> None:
        """Compiles the project's sources except `test_files`, which pytest compiles itself.

        These .pyc files are checked against their source, because a test may change it.
        """
        paths = {path for path in self._modules.read if self._modules.is_among_tests(path)}
        paths.update(file for path in self._builder.answer.local for file in walk_package(path)[0])
        sources = sorted(path for path in paths - test_files if path.endswith(".py"))
        for path, code in compile_files(sources):
            if code:
                entry = cache_of(self._builder.local_entry(path))
                self._builder.generate(entry, pyc_of(code, read_bytes(path), CHECKED))

    def _add_prefixes(self) -> None:
        answer = self._builder.answer
        versioned = "python{}.{}".format(*sys.version_info)
        answer.files[f"python/base/bin/{versioned}"] = os.path.realpath(sys.executable)
        for name in ("python", "python3", versioned):
            answer.links[f"python/bin/{name}"] = f"python/base/bin/{versioned}"
        self._builder.generate("python/pyvenv.cfg", b"include-system-site-packages = false\n")
        for place, prefix in (("python", PREFIX), ("python/base", BASE_PREFIX)):
            start = len(prefix.rstrip("/")) + 1
            paths = (path for path in [*self.shared, OWN_SITE] if is_within(path, prefix))
            names = {path[start:].partition("/")[0] for path in paths}
            for name in names - {"bin", "base", "system", "pyvenv.cfg"}:
                answer.links[f"{place}/{name}"] = "system" + os.path.join(prefix, name)
