"""A built project, and the results of a run of its tests."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ["KPACK_DEV_CACHE"]).resolve() / "parity"

# Seconds for one test, on both sides. Corrupt data can send a test into an endless loop.
TIMEOUT = 120


class ParityError(Exception):
    """A project cannot be compared."""


class Result(NamedTuple):
    outcome: str  # "passed", "failed" or "skipped"
    message: str = ""


Results = Dict[str, Result]  # By the id that a bundle gives the case


@dataclass(frozen=True)
class Project:
    name: str
    tests: Path  # A CMake build tree, or a folder of built tests
    sysroot: Path | None = None
    gpu: str = ""  # "OpenCL" also gives both sides a driver.
    version: str = ""
    origin: str = ""
    part: str = ""  # How many of the project's tests these are, if not all
    variables: dict[str, str] = field(default_factory=dict)

    def trees(self) -> list[Path]:
        """Returns the folders that hold the project's own files."""
        for folder in [self.tests, *self.tests.parents]:
            if (folder / "CMakeCache.txt").is_file():
                settings = (folder / "CMakeCache.txt").read_text(errors="replace")
                sources = re.findall(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", settings, re.M)
                return [folder, *(Path(source).resolve() for source in sources)]
        return [self.tests]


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
        variables=dict([facts["variable"].split("=", 1)] if facts["variable"] else []),
    )
