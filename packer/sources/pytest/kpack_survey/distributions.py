"""Lists the distributions installed in this environment, and selects the needed ones."""

from __future__ import annotations

import csv
import json
import os
import re
import sys
from functools import cached_property
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Iterator
from urllib.parse import unquote, urlparse

from .job import RefusalError, files_below, is_within
from .requirements import Requirement, normal_name

# Extras with these names are for developing a distribution, not for using it.
DEVELOPER_EXTRAS = re.compile(
    "test|dev|doc|lint|typ|check|bench|build|cover|mypy|all|full|complete"
)
# These distributions load NVIDIA's libraries from any installed wheel, without always requiring it.
OPENS_NVIDIA_WHEELS = re.compile("cupy|cuda-|numba-cuda|jax-cuda|nvmath|onnxruntime-gpu|tensorflow")


class Distribution:
    def __init__(self, folder: str, metadata_name: str) -> None:
        self.folder = folder
        self.metadata_path = os.path.join(folder, metadata_name)
        self.name = normal_name(metadata_name.rpartition(".")[0].partition("-")[0])
        self._metadata = PathDistribution(Path(self.metadata_path))

    def _lines(self, name: str) -> list[str]:
        return (self._metadata.read_text(name) or "").splitlines()

    @cached_property
    def version(self) -> str:
        return self._metadata.version or ""

    @cached_property
    def requirements(self) -> list[Requirement]:
        return [Requirement(text) for text in self._metadata.requires or [] if text[:1].isalnum()]

    @property
    def python_requirement(self) -> Requirement:
        return Requirement(
            "python" + (self._metadata.metadata.get_all("Requires-Python") or [""])[0]
        )

    @cached_property
    def entry_points(self) -> list[tuple[str, str]]:
        """The group and the top-level module of each entry point."""
        return [
            (each.group, re.split(r"[.:\s\[]", each.value)[0])
            for each in self._metadata.entry_points
        ]

    @property
    def programs(self) -> set[str]:
        return {
            each.name for each in self._metadata.entry_points if each.group == "console_scripts"
        }

    @cached_property
    def source_folder(self) -> str:
        """The source folder of an editable install, or "" for any other install."""
        origin = json.loads(self._metadata.read_text("direct_url.json") or "{}")
        is_editable = origin.get("dir_info", {}).get("editable")
        return os.path.realpath(unquote(urlparse(origin["url"]).path)) if is_editable else ""

    @cached_property
    def recorded(self) -> list[str]:
        """The paths in RECORD. Debian's packages and some of conda's have no such file."""
        return [row[0] for row in csv.reader(self._lines("RECORD")) if row]

    @cached_property
    def modules(self) -> set[str]:
        names = {path.partition("/")[0].partition(".")[0] for path in self.recorded}
        if self.source_folder or not names:
            names = set(self._lines("top_level.txt")) or {self.name.replace("-", "_")}
        return {name for name in names if name.isidentifier() and not name.startswith("__")}

    @property
    def unlisted_modules(self) -> set[str]:
        """The modules whose files RECORD does not list, so that only importlib can find them."""
        if self.recorded and not self.source_folder:
            return set()
        return self.modules | {module for _, module in self.entry_points}

    def files(self) -> Iterator[str]:
        """Yields the installed files, except an editable install's .pth files and finders."""
        yield from files_below(self.metadata_path)
        for path in self.recorded:
            is_pointer = self.source_folder and "/" not in path and path.endswith((".pth", ".py"))
            file = os.path.normpath(os.path.join(self.folder, path))
            if "__pycache__/" not in path and not is_pointer and os.path.isfile(file):
                yield file


class Environment:
    def __init__(self) -> None:
        self.by_name: dict[str, Distribution] = {}
        for folder in filter(os.path.isdir, map(os.path.realpath, sys.path)):
            for name in sorted(os.listdir(folder)):
                if name.endswith((".dist-info", ".egg-info")):
                    found = Distribution(folder, name)
                    self.by_name.setdefault(found.name, found)

    def owners(self, module: str, path: str) -> list[Distribution]:
        """Returns the distributions that provide `module` at `path`. A namespace may have many."""
        return [
            each
            for each in self.by_name.values()
            if (each.folder == os.path.dirname(path) and module in each.modules)
            or (
                each.source_folder
                and is_within(path, each.source_folder)
                and not is_within(path, sys.prefix)
            )
        ]

    def pytest_plugins(self) -> list[Distribution]:
        return [each for each in self.by_name.values() if "pytest11" in dict(each.entry_points)]

    def require(self, requirement: Requirement, place: str) -> Distribution:
        providers = (each for each in self.by_name.values() if requirement.text in each.modules)
        # Such as PyYAML for yaml.
        found = self.by_name.get(requirement.name) or next(providers, None)
        if found is None or not requirement.allows(found.version):
            has = f"has {found.version}" if found else "does not have it"
            raise RefusalError(
                f"{place} asks for {requirement.text}, and {sys.executable} {has}",
                f"install it there: {sys.executable} -m pip install '{requirement.text}'",
            )
        return found


class DistributionSet:
    """A set of distributions that also holds every installed distribution that they require."""

    def __init__(self, environment: Environment, *, for_any_python: bool = False) -> None:
        self.chosen: dict[str, Distribution] = {}
        self._environment = environment
        self._for_any_python = for_any_python
        self._extras: dict[str, set[str]] = {}

    def add(self, distribution: Distribution, extras: set[str] | None = None) -> None:
        name, extras = distribution.name, extras or set()
        if name in self.chosen and extras <= self._extras[name]:
            return
        self.chosen[name] = distribution
        self._extras.setdefault(name, set()).update(extras)
        for requirement in distribution.requirements:
            other = self._environment.by_name.get(requirement.name)
            if other and self._wants(requirement, extras):
                self.add(other, requirement.extras)
        if OPENS_NVIDIA_WHEELS.match(name):
            for other in self._environment.by_name.values():
                if other.name.startswith("nvidia-"):
                    self.add(other)

    def _wants(self, requirement: Requirement, extras: set[str]) -> bool:
        """Returns whether to follow `requirement` of a distribution that is wanted with `extras`.

        Nothing records which extras the user installed. So for a packed interpreter, every extra
        that is not for developers counts as wanted.
        """
        if self._for_any_python:
            return not requirement.for_extras or bool(requirement.for_extras & extras)
        return requirement.applies() and (
            not requirement.for_extras
            or any(
                each in extras or not DEVELOPER_EXTRAS.search(each)
                for each in requirement.for_extras
            )
        )
