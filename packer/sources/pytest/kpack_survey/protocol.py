"""The job that pytest_source.cpp writes, the answer that it reads, and helpers for files.

An entry is a path in the bundle: see docs/format.md.
"""

from __future__ import annotations

import json
import os
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Iterator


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
    root: str  # KPACK_ROOT before the survey, which may move it to a parent folder.
    inputs: list[Input]
    commands: list[Command]
    data_files: list[str]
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


def files_below(path: str) -> Iterator[str]:
    """Yields the files below `path`, or `path` if it is a file. Skips .git and cached bytecode."""
    if os.path.isfile(path):
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(names)))


def walk_package(path: str) -> tuple[list[str], list[str]]:
    """Returns the files of the project's package or module at `path`, and the paths left out.

    Hidden files are left out. If the package is the project's top folder, so is everything that is
    not Python code.
    """
    if not os.path.isdir(path):
        return [path], []
    names = sorted(set(os.listdir(path)) - {"__pycache__"})
    is_top = bool({".git", "pyproject.toml", "setup.py"}.intersection(names)) or path == os.getcwd()
    files: list[str] = []
    left_out: list[str] = []
    for name, each in ((name, os.path.join(path, name)) for name in names):
        is_code = name.endswith((".py", ".so")) or os.path.isfile(os.path.join(each, "__init__.py"))
        if (name.startswith(".") and name != ".libs") or (is_top and not is_code):
            left_out.append(each)
        elif os.path.isfile(each) or (os.path.isdir(each) and not os.path.islink(each)):
            more = walk_package(each)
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


@dataclass
class Suite:
    path: str  # The --tests path that the suite came from.
    folder: str  # The working directory.
    arguments: list[str]
    test_files: list[str]  # Relative to KPACK_ROOT.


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
    files: dict[str, str] = field(default_factory=dict)  # The source file of each entry.
    links: dict[str, str] = field(default_factory=dict)  # The entry that each link points to.
    # The offset and size of each generated entry in the file called "generated".
    generated: dict[str, tuple[int, int]] = field(default_factory=dict)
    distributions: list[str] = field(default_factory=list)
    host_modules: list[str] = field(default_factory=list)
    oldest_for_carried: str = ""
    scripts_on_path: bool = False
    warnings: list[str] = field(default_factory=list)
    problem: str = ""
    remedy: str = ""


class AnswerBuilder:
    def __init__(self) -> None:
        self.answer = Answer()
        self._generated: dict[str, bytes] = {}
        self._settings: list[str] = []

    def generate(self, entry: str, content: bytes) -> None:
        self.answer.files.pop(entry, None)
        self._generated[entry] = content

    def local_entry(self, path: str) -> str:
        return os.path.normpath(os.path.join("root", os.path.relpath(path, self.answer.root)))

    def is_local(self, path: str) -> bool:
        return any(is_within(path, each) for each in self.answer.local)

    def set(self, key: str, *values: str) -> None:
        """Adds a line of `key` and `values` to the file that kpack_settings.py reads."""
        line = "\t".join([key, *values])
        if line not in self._settings:
            self._settings.append(line)

    def path_from_prefix(self, entry: str) -> str:
        """Returns the path of `entry` relative to python/, whose links lead to the shared tree."""
        if is_within(entry, "system"):
            self.answer.links["python/system"] = "system"
            return entry
        return os.path.relpath(entry, "python")

    def write(self, folder: str) -> None:
        if self.answer.version:
            self.generate("python/settings", os.fsencode("\n".join(self._settings)))
        with open(os.path.join(folder, "generated"), "wb") as file:
            for entry, content in sorted(self._generated.items()):
                self.answer.generated[entry] = (file.tell(), len(content))
                file.write(content)
        fields = {**vars(self.answer), "suites": [asdict(each) for each in self.answer.suites]}
        text = json.dumps(fields, ensure_ascii=False)
        Path(folder, "answer.json").write_text(text, encoding="utf-8", errors="replace")
