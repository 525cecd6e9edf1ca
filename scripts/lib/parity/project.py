"""A built project, and the results of a run of its tests."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, Iterator, NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ["KPACK_DEV_CACHE"]).resolve() / "parity"

# Seconds for one test, on both sides. Corrupt data can send a test into an endless loop.
TIMEOUT = 120

PYTHON_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")


class ParityError(Exception):
    """A project cannot be compared."""


class Result(NamedTuple):
    outcome: str  # "passed", "failed" or "skipped"
    message: str = ""


Results = Dict[str, Result]  # By the bundle's id for the case, from the tests' folder on


@dataclass(frozen=True)
class Project:
    name: str
    tests: Path  # A CMake build tree, a folder of built tests, or a pytest suite
    sysroot: Path | None = None
    gpu: str = ""  # "OpenCL" also gives both sides a driver.
    version: str = ""
    origin: str = ""
    part: str = ""  # How many of the project's tests these are, if not all
    variables: dict[str, str] = field(default_factory=dict)
    environment: Path | None = None  # Of Python. Without one, PATH decides.
    tools: tuple[str, ...] = ()  # What the tests compile with, for --tool

    def is_ctest(self) -> bool:
        return (self.tests / "CTestTestfile.cmake").exists()

    def is_pytest(self) -> bool:
        """Applies the rule of docs/python.md."""
        if self.is_ctest():
            return False
        return any(_shows_pytest(path) for path in files_under(self.tests))

    def folder(self) -> Path:
        """Returns where a pytest suite's user would stand: beside the nearest settings file."""
        for folder in [self.tests, *self.tests.parents]:
            if any((folder / name).is_file() for name in PYTHON_SETTINGS):
                return folder
        return self.tests

    def search_path(self) -> str:
        """Returns PATH, with the project's environment active."""
        return (f"{self.environment}/bin:" if self.environment else "") + os.environ["PATH"]

    def trees(self) -> list[Path]:
        """Returns the folders that hold the project's own files."""
        for folder in [self.tests, *self.tests.parents]:
            if (folder / "CMakeCache.txt").is_file():
                settings = (folder / "CMakeCache.txt").read_text(errors="replace")
                sources = re.findall(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", settings, re.M)
                return [folder, *(Path(source).resolve() for source in sources)]
        return [self.tests]


def files_under(tree: Path) -> Iterator[Path]:
    """Yields the files in `tree`, without Python's environments, metadata and caches."""
    for folder, folders, files in os.walk(tree):
        folders[:] = [name for name in folders if not _belongs_to_python(Path(folder, name))]
        yield from (Path(folder, name) for name in files)


def _belongs_to_python(folder: Path) -> bool:
    return (
        folder.name in ("__pycache__", ".hypothesis", ".pytest_cache")
        or folder.suffix in (".dist-info", ".egg-info")
        or any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    )


def _shows_pytest(file: Path) -> bool:
    if re.fullmatch(r"test_.*\.py|.*_test\.py", file.name) and file.is_file():
        return bool(re.search(rb"^\s*(async )?def test", file.read_bytes(), re.M))
    return file.name in ("conftest.py", "pytest.ini")


def standing_names() -> list[str]:
    return subprocess.check_output([HERE / "standing-list"], text=True).split()


def standing_project(name: str) -> Project:
    """Fetches and builds a project of the standing list, unless that has been done."""
    folder = CACHE / name
    if subprocess.call([HERE / "standing-list", name], stdout=sys.stderr) != 0:
        raise ParityError(f"it could not be fetched or built: see {folder}.log")
    facts = json.loads((folder / "project.json").read_text())
    return Project(
        name=name,
        tests=folder / facts["tests"],
        sysroot=folder / facts["sysroot"] if facts["sysroot"] else None,
        gpu=facts["gpu"],
        version=re.sub(
            r"^\d+:|(\+ds.*|\+dfsg.*)?-[^-]*$", "", facts["version"]
        ),  # Less Debian's part
        origin=facts["origin"],
        part=facts["part"],
        variables=dict(variable.split("=", 1) for variable in facts["variables"]),
        environment=(folder / facts["environment"]).resolve() if facts["environment"] else None,
        tools=tuple(facts["tools"]),
    )
