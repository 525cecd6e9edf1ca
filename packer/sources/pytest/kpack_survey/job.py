"""The packer's request, which packer/sources/pytest/survey.cpp writes, and helpers for files."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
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


def read_job(path: str) -> Job:
    with open(path, encoding="utf-8") as file:
        fields = json.load(file)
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
