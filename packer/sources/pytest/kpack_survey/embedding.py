"""Lays out an interpreter with its standard library and distributions.

Their files go below system/, at their paths on the build machine. Only the interpreter is a
program, so only it must be created for each run. Links make python/base/ look like its
installation, and python/ like a virtual environment based on that. The interpreter thus finds
everything without an environment variable, which child processes would inherit.
"""

from __future__ import annotations

import marshal
import multiprocessing
import os
import re
import struct
import sys
import sysconfig
import warnings
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER, source_hash
from typing import Iterable

from .distributions import Distribution
from .modules import STANDARD_LIBRARY, ModuleTracker, paths_of, resolve_parent, site_folders
from .protocol import AnswerBuilder, files_below, is_within, read_bytes, walk_package

# Bytecode is hash-based (PEP 552), so it stays valid whatever times the unpacked files get.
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
        cores = len(os.sched_getaffinity(0))
        with multiprocessing.get_context("fork").Pool(cores, maxtasksperchild=1) as pool:
            codes.update(zip(rest, pool.map(compile_file, rest, FILES_PER_TASK)))
    return codes


PREFIX = os.path.realpath(sys.prefix)
BASE_PREFIX = os.path.realpath(sys.base_prefix)
OWN_SITE = f"{PREFIX}/lib/{os.path.basename(STANDARD_LIBRARY)}/site-packages"

NOT_STANDARD = {"site-packages", "dist-packages", "__pycache__"}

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
        outside = (file for file in files if not is_within(file, distribution.folder))
        programs = {file for file in outside if os.path.dirname(file).endswith("/bin")}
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
            file = spec.origin if spec.has_location else None
            origin = self._packed_path(resolve_parent(file)) if file else ""
            folders = map(self._packed_path, filter(os.path.isdir, paths))
            self._builder.set("module", name, origin, *folders)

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
            script = b"#!python\n" + read_bytes(path)[line.end() :]
            self._builder.generate(f"python/bin/{name}", script)
        else:
            self._builder.answer.files[f"python/bin/{name}"] = path
        self._builder.answer.scripts_on_path |= name in self._modules.programs or (
            name in self._modules.texts and name not in self._modules.installed
        )

    def _add_standard_library(self) -> None:
        imported = self._modules.standard
        unwanted = [part for part, names in ON_REQUEST.items() if not names & imported]
        is_unwanted = re.compile("|".join(unwanted)).match
        start = len(STANDARD_LIBRARY) + 1
        for name in os.listdir(STANDARD_LIBRARY):
            if name not in NOT_STANDARD and not is_unwanted(name + "/"):
                files = files_below(os.path.join(STANDARD_LIBRARY, name))
                self._shared.update(file for file in files if not is_unwanted(file[start:]))

    def _generate_module(self, entry: str, source: bytes) -> None:
        self._builder.generate(entry, source)
        self._builder.generate(cache_of(entry), pyc_of(compiled(source, entry), source, UNCHECKED))

    def _compile_shared(self) -> None:
        uses_time_zones = "zoneinfo" in self._modules.standard
        sources = sorted(each for each in self._shared if each.endswith(".py"))
        for path, code in code_of_files(sources).items():
            if code:
                entry = "system" + cache_of(path)
                self._builder.generate(entry, pyc_of(code, read_bytes(path), UNCHECKED))
            is_standard = is_within(path, STANDARD_LIBRARY) and "-packages/" not in path
            uses_time_zones |= b"\x08zoneinfo" in code and not is_standard and "/tests/" not in path
        if uses_time_zones:
            self._add_time_zones()
        self._builder.answer.files.update(("system" + path, path) for path in sorted(self._shared))
        for name, addition in ADDITIONS.items():
            path = os.path.join(STANDARD_LIBRARY, name)
            if path in self._shared:
                source = read_bytes(path) + (IF_KPACK_SITE + addition).encode()
                self._generate_module("system" + path, source)

    def _add_time_zones(self) -> None:
        folders = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
        for folder in [os.path.realpath(each) for each in folders if os.path.isdir(each)][:1]:
            left_out = tuple(f"{folder}/{name}" for name in ("right/", "posix/", "localtime"))
            files = files_below(folder)
            self._shared.update(file for file in files if not file.startswith(left_out))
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
            names = {path[start:].partition("/")[0] for path in paths}
            for name in names - {"bin", "base", "system"}:
                answer.links[f"{place}/{name}"] = "system" + os.path.join(prefix, name)
