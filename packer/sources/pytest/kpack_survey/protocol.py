"""The job that pytest_source.cpp writes, the answer that it reads, and helpers for files.

An entry is a path in the bundle: see docs/format.md.
"""

from __future__ import annotations

import json
import os
import sys
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from importlib.util import MAGIC_NUMBER
from typing import Iterator, NamedTuple

TOP_MARKERS = {".git", "pyproject.toml", "setup.py"}  # A project's top folder has one of these.


class RefusalError(Exception):
    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem)
        self.remedy = remedy


@dataclass
class Input:
    """A --tests path, with the Python files that are packed from it."""

    path: str
    files: list[str]


@dataclass
class Command:
    """A script or a declared test that runs under Python."""

    words: list[str]
    folder: str
    search: list[str]  # The command's PYTHONPATH.
    is_suite: bool


@dataclass
class Job:
    embed: bool
    imports_only: bool
    is_from_path: bool  # PATH led to this Python, perhaps through a wrapper.
    excludes: list[str]
    root: str  # KPACK_ROOT before the survey, which may move it to a parent folder.
    inputs: list[Input]
    commands: list[Command]
    data_files: list[str]
    # Packages that kpack has built, which come as data and are first on the tests' sys.path.
    built_packages: list[str]
    packages: list[str]
    requirement_files: list[str]
    host_modules: list[str]
    # For the name of each family of GPU wheels, the distributions that may load any of them.
    wheel_users: dict[str, list[str]]


def read_job(path: str) -> Job:
    fields = json.loads(read_bytes(path))
    fields["inputs"] = [Input(**each) for each in fields["inputs"]]
    fields["commands"] = [Command(**each) for each in fields["commands"]]
    return Job(**fields)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def folder_and_parents(folder: str) -> Iterator[str]:
    """Yields `folder`, and then each of its ancestors up to the root."""
    yield folder
    while folder != "/":
        folder = os.path.dirname(folder)
        yield folder


def leads_back(path: str) -> bool:
    """Returns whether `path` is a link to a folder that a walk has passed on its way there."""
    above = map(os.path.realpath, folder_and_parents(os.path.dirname(path)))
    return os.path.islink(path) and any(is_within(each, os.path.realpath(path)) for each in above)


def files_below(path: str) -> Iterator[str]:
    """Yields the files below `path`, or `path` if it is a file. Skips .git and cached bytecode."""
    if os.path.isfile(path):
        yield path
    for folder, folders, names in os.walk(path, followlinks=True):
        wanted = sorted(set(folders) - {"__pycache__", ".git"})
        folders[:] = [name for name in wanted if not leads_back(os.path.join(folder, name))]
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(names)))


def holds_code(folder: str, depth: int = 3) -> bool:
    """Returns whether there is a module in `folder`, or at most `depth` folders below it."""
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    below = (os.path.join(folder, name) for name in names if name.isidentifier() and depth > 0)
    return any(name.endswith((".py", ".so")) for name in names) or any(
        holds_code(each, depth - 1) for each in below
    )


def walk_package(path: str, *, follow_links: bool = False) -> tuple[list[str], list[str]]:
    """Returns the files of the project's package or module at `path`, and the paths left out.

    Hidden files are left out. If the package is the project's top folder, so is everything that is
    not Python code.
    """
    if not os.path.isdir(path):
        return [path], []
    names = sorted(set(os.listdir(path)) - {"__pycache__"})
    is_top = bool(TOP_MARKERS.intersection(names)) or path == os.getcwd()
    is_barred = leads_back if follow_links else os.path.islink
    files: list[str] = []
    left_out: list[str] = []
    for name, each in ((name, os.path.join(path, name)) for name in names):
        is_code = name.endswith((".py", ".so")) or os.path.isfile(os.path.join(each, "__init__.py"))
        if (name.startswith(".") and name != ".libs") or (is_top and not is_code):
            left_out.append(each)
        elif os.path.isfile(each) or (os.path.isdir(each) and not is_barred(each)):
            more = walk_package(each, follow_links=follow_links)
            files += more[0]
            left_out += more[1]
    return files, left_out


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def read_text(path: str) -> str:
    """Returns the text of `path`, allowing any line ends, a byte order mark and UTF-16.

    PowerShell writes UTF-16 when its output is redirected to a file.
    """
    data = read_bytes(path)
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return "\n".join(data.decode(encoding, "replace").splitlines())


def shown(path: str) -> str:
    return os.path.relpath(path) if is_within(path, os.getcwd()) else path


class Role(IntEnum):
    """What an installed file is to the tests. Of two roles for one file, the higher holds."""

    SPARE = 0  # No test is known to import it.
    IMPORTED = 1
    OWN = 2  # The tests import it, and the user built it.


@dataclass
class Suite:
    path: str  # The --tests path that the suite came from.
    folder: str  # The working directory.
    arguments: list[str]
    test_files: list[str]  # Relative to KPACK_ROOT.


class Outsider(NamedTuple):
    """See PythonOutsider, in sources.hpp."""

    path: str
    seen_at: str
    package: str


@dataclass
class Answer:
    root: str = ""
    version: str = ""
    executable: str = sys.executable
    suites: list[Suite] = field(default_factory=list)
    # Files and folders of the project to pack beside the tests.
    local: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # The paths in `local` to leave out.
    also_scripts: list[str] = field(default_factory=list)  # Test files that are programs too.
    # The files to pack at their own paths below system/, by the name of their Role.
    shared: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # The source file of each other entry.
    # The bytecode of the shared files. A row has the .pyc's path, the file that holds its code if
    # that is another, and the code's offset and size. The header is that of PEP 552 for code that
    # is never checked against its source, which is read-only.
    bytecode: list[tuple[str, str | None, int, int]] = field(default_factory=list)
    bytecode_header: tuple[int, ...] = (*MAGIC_NUMBER, 1, *bytes(11))
    links: dict[str, str] = field(default_factory=dict)  # The entry that each link points to.
    # The offset and size of each generated entry in the file called "generated".
    generated: dict[str, tuple[int, int]] = field(default_factory=dict)
    distributions: list[str] = field(default_factory=list)
    outsiders: list[Outsider] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # Installed distributions or modules.
    excluded: list[str] = field(default_factory=list)  # The Job.excludes that named such a one.
    old_paths: dict[str, str] = field(default_factory=dict)  # The entry that each must lead to.
    prefix: str = sys.prefix
    imports: list[str] = field(default_factory=list)
    packed_modules: list[str] = field(default_factory=list)
    # The rest are described with PythonFacts, in manifest.hpp.
    host_modules: list[str] = field(default_factory=list)
    added_flags: list[str] = field(default_factory=list)
    coverage_outputs: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    extension_versions: dict[str, list[str]] = field(default_factory=dict)
    is_first_on_path: bool = False
    oldest_for_carried: str = ""
    scripts_on_path: bool = False
    warnings: list[str] = field(default_factory=list)
    problem: str = ""
    remedy: str = ""


class AnswerBuilder:
    def __init__(self, folder: str) -> None:
        self.folder = folder  # For the answer, and for the files that it refers to.
        self.answer = Answer()
        self._generated: dict[str, bytes] = {}
        self._settings: dict[str, None] = {}  # An ordered set.

    def generate(self, entry: str, content: bytes) -> None:
        self.answer.files.pop(entry, None)
        self._generated[entry] = content

    def local_entry(self, path: str) -> str:
        return os.path.normpath(os.path.join("root", os.path.relpath(path, self.answer.root)))

    def is_local(self, path: str) -> bool:
        return any(is_within(path, each) for each in self.answer.local)

    def set(self, key: str, *values: str) -> None:
        """Adds a line of `key` and `values` to the file that kpack_settings.py reads."""
        self._settings["\t".join([key, *values])] = None

    def path_from_prefix(self, entry: str) -> str:
        """Returns the path of `entry` relative to python/, whose links lead to the shared tree."""
        return entry if is_within(entry, "system") else os.path.relpath(entry, "python")

    def write(self) -> None:
        if self.answer.version:
            self.generate("python/settings", os.fsencode("\n".join(self._settings)))
        with open(os.path.join(self.folder, "generated"), "wb") as file:
            for entry, content in sorted(self._generated.items()):
                self.answer.generated[entry] = (file.tell(), len(content))
                file.write(content)
        fields = {**vars(self.answer), "suites": [asdict(each) for each in self.answer.suites]}
        path = os.path.join(self.folder, "answer.json")
        with open(path, "w", encoding="utf-8", errors="replace") as text:
            text.write(json.dumps(fields, ensure_ascii=False))
