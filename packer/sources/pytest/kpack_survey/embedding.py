"""Lays out an interpreter with its standard library and distributions.

Their files go below system/, at their paths on the build machine. Only the interpreter is a
program, so only it must be created for each run. Links make python/base/ look like its
installation, and python/ like a virtual environment based on that. The interpreter thus finds
everything without an environment variable, which child processes would inherit.
"""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from typing import Iterable

from .answer import AnswerBuilder
from .bytecode import CHECKED, UNCHECKED, cache_of, code_of_files, compiled, pyc_of
from .distributions import Distribution
from .job import files_below, is_within, read_bytes, walk_package
from .modules import STANDARD_LIBRARY, ModuleTracker, paths_of, resolve_parent, site_folders

PREFIX = os.path.realpath(sys.prefix)
BASE_PREFIX = os.path.realpath(sys.base_prefix)
OWN_SITE = f"{PREFIX}/lib/{os.path.basename(STANDARD_LIBRARY)}/site-packages"

# Large parts of the standard library, each packed only if the tests import one of the listed
# modules.
ON_REQUEST = {
    r"(.*/)?(test|tests|idle_test)/|lib-dynload/(_test|_xx|xx|_ctypes_test)": {"test"},
    r"tkinter/|turtle|idlelib/|lib-dynload/_tkinter": {"tkinter", "turtle", "idlelib"},
    r"ensurepip/": {"ensurepip", "venv"},
    r"config-\d|sitecustomize\.py": set(),  # Build files and local settings are never packed.
}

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
# kpack_site is not loaded under -S, or in a virtual environment that a test has made.
IF_KPACK_SITE = '\n_kpack = __import__("sys").modules.get("kpack_site")\nif _kpack:'


class EmbeddedPython:
    def __init__(
        self, builder: AnswerBuilder, modules: ModuleTracker, launcher_sources: dict[str, bytes]
    ) -> None:
        self._builder = builder
        self._modules = modules
        self._launcher_sources = launcher_sources
        self._shared: set[str] = set()

    def add_distribution(self, distribution: Distribution) -> None:
        files = list(distribution.files())
        programs = {
            file
            for file in files
            if not is_within(file, distribution.folder)
            and os.path.basename(os.path.dirname(file)) == "bin"
        }
        for file in programs:
            self._add_program(file)
        self._add_files(file for file in files if file not in programs)
        self._add_to_path(distribution.metadata_path)

    def add_module(self, name: str, spec: ModuleSpec) -> None:
        """Adds the module `name`, whose files no distribution lists, as in an editable install."""
        paths = [resolve_parent(path) for path in paths_of(spec)]
        on_path = set(map(os.path.realpath, sys.path))
        for path in paths:
            self._add_files(walk_package(path)[0])
        if all(os.path.dirname(path) in on_path for path in paths):
            for path in paths:
                self._add_to_path(path)
        else:
            origin = (
                self._packed_path(resolve_parent(spec.origin))
                if spec.origin and spec.has_location
                else ""
            )
            self._builder.set(
                "module", name, origin, *map(self._packed_path, filter(os.path.isdir, paths))
            )

    def finish(self, test_files: set[str]) -> None:
        self._add_standard_library()
        for name in ("kpack_site.py", "kpack_settings.py"):
            self._generate_module(f"system{OWN_SITE}/{name}", self._launcher_sources[name])
        self._builder.generate(f"system{OWN_SITE}/!kpack.pth", b"import kpack_site\n")
        for name, source in self._launcher_sources.items():
            self._generate_module(f"loader/python/{name}", source)
        self._compile_shared()
        self._compile_local(test_files)
        self._add_prefixes()

    def _packed_path(self, path: str) -> str:
        if self._builder.is_local(path):
            return self._builder.path_from_prefix(self._builder.local_entry(path))
        if is_within(path, PREFIX) and path != PREFIX:
            return os.path.relpath(path, PREFIX)
        return self._builder.path_from_prefix("system" + path)

    def _add_to_path(self, path: str) -> None:
        is_site = os.path.dirname(path) in site_folders()
        self._builder.set("site" if is_site else "path", os.path.dirname(self._packed_path(path)))

    def _add_files(self, files: Iterable[str]) -> None:
        self._shared.update(file for file in files if not self._builder.is_local(file))

    def _add_program(self, path: str) -> None:
        """Adds the program at `path` to python/bin. The launcher rewrites a script's #! line."""
        name = os.path.basename(path)
        with open(path, "rb") as file:
            start = file.read(512)
        # pip starts a script through sh where the interpreter's path is long or has a space.
        line = re.match(rb"#!/bin/sh\n'''exec'.*\n' '''\n|#!.*python.*\n", start)
        if line:
            self._builder.generate(
                f"python/bin/{name}", b"#!python\n" + read_bytes(path)[line.end() :]
            )
        else:
            self._builder.answer.files[f"python/bin/{name}"] = path
        self._builder.answer.scripts_on_path |= name in self._modules.programs or (
            name in self._modules.texts and name not in self._modules.installed
        )

    def _add_standard_library(self) -> None:
        unwanted = [
            part for part, names in ON_REQUEST.items() if not names & self._modules.standard
        ]
        is_unwanted = re.compile("|".join(unwanted)).match
        for name in set(os.listdir(STANDARD_LIBRARY)) - {
            "site-packages",
            "dist-packages",
            "__pycache__",
        }:
            if not is_unwanted(name + "/"):
                files = files_below(os.path.join(STANDARD_LIBRARY, name))
                self._shared.update(
                    file for file in files if not is_unwanted(file[len(STANDARD_LIBRARY) + 1 :])
                )

    def _generate_module(self, entry: str, source: bytes) -> None:
        self._builder.generate(entry, source)
        self._builder.generate(cache_of(entry), pyc_of(compiled(source, entry), source, UNCHECKED))

    def _compile_shared(self) -> None:
        uses_time_zones = "zoneinfo" in self._modules.standard
        for path, code in code_of_files(
            sorted(each for each in self._shared if each.endswith(".py"))
        ).items():
            if code:
                self._builder.generate(
                    "system" + cache_of(path), pyc_of(code, read_bytes(path), UNCHECKED)
                )
            is_standard = is_within(path, STANDARD_LIBRARY) and "-packages/" not in path
            uses_time_zones |= b"\x08zoneinfo" in code and not is_standard and "/tests/" not in path
        if uses_time_zones:
            self._add_time_zones()
        self._builder.answer.files.update(("system" + path, path) for path in sorted(self._shared))
        for name, addition in ADDITIONS.items():
            path = os.path.join(STANDARD_LIBRARY, name)
            if path in self._shared:
                self._generate_module(
                    "system" + path, read_bytes(path) + (IF_KPACK_SITE + addition).encode()
                )

    def _add_time_zones(self) -> None:
        folders = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
        for folder in [os.path.realpath(each) for each in folders if os.path.isdir(each)][:1]:
            left_out = tuple(
                os.path.join(folder, name) for name in ("right/", "posix/", "localtime")
            )
            self._shared.update(
                file for file in files_below(folder) if not file.startswith(left_out)
            )
            self._builder.set("zoneinfo", self._packed_path(folder))

    def _compile_local(self, test_files: set[str]) -> None:
        """Compiles the project's sources except `test_files`, which pytest compiles itself.

        These .pyc files are checked against their source, because a test may change it.
        """
        paths = {path for path in self._modules.read if self._modules.is_among_tests(path)}
        paths.update(file for path in self._builder.answer.local for file in walk_package(path)[0])
        sources = sorted(path for path in paths - test_files if path.endswith(".py"))
        for path, code in code_of_files(sources).items():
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
            paths = (path for path in [*self._shared, OWN_SITE] if is_within(path, prefix))
            for name in {path[start:].partition("/")[0] for path in paths} - {
                "bin",
                "base",
                "system",
            }:
                answer.links[f"{place}/{name}"] = "system" + os.path.join(prefix, name)
