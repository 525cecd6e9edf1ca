"""Parses requirements, lists the installed distributions, and selects those that are needed."""

from __future__ import annotations

import configparser
import contextlib
import csv
import importlib
import json
import os
import re
import sys
from functools import cached_property
from importlib.metadata import EntryPoint, PathDistribution
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import unquote, urlparse

from .editable import top_level_modules
from .protocol import RefusalError, files_below, is_within, read_text, shown


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Requirement:
    """A PEP 508 requirement. Without the `packaging` module, only its name and extras count."""

    def __init__(self, text: str) -> None:
        match = re.match(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?", text)
        if match is None:
            raise ValueError(text)
        self.text = text.strip()
        self.name = normal_name(match[1])
        self.extras = set(map(normal_name, re.findall(r"[\w.-]+", match[2] or "")))
        self.for_extras = set(map(normal_name, re.findall(r"extra *== *['\"]([^'\"]+)", text)))

    @cached_property
    def _parsed(self) -> Any:
        for package in ("packaging", "pip._vendor.packaging"):
            with contextlib.suppress(ImportError):
                return importlib.import_module(package + ".requirements").Requirement(self.text)
        return None

    def applies(self, **environment: str) -> bool:
        if ";" not in self.text or self._parsed is None:
            return True
        extras = self.for_extras or {""}
        return any(self._parsed.marker.evaluate({**environment, "extra": each}) for each in extras)

    def allows(self, version: str) -> bool:
        return self._parsed is None or self._parsed.specifier.contains(version, prereleases=True)


def parse_requirement(text: str, place: str) -> Requirement:
    try:
        requirement = Requirement(text)
        requirement.allows("0")
        requirement.applies()
    except ValueError:
        raise RefusalError(
            f'{place}: "{text}" does not name a distribution', "write it as numpy, or numpy>=2"
        ) from None
    return requirement


def read_requirements(path: str, above: tuple[str, ...] = ()) -> Iterator[tuple[Requirement, str]]:
    """Yields each requirement in the file `path`, with its "file:line".

    Options and folders name no distribution, and are skipped. `above` holds the files that include
    this file, to stop a cycle.
    """
    if not os.path.isfile(path):
        raise RefusalError(f"--requirements {shown(path)} is not a file", "correct its path")
    if os.path.realpath(path) in above:
        return
    start = ""
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        if line.rstrip().endswith("\\"):
            start += line.rstrip()[:-1]
            continue
        text, start = re.sub(r"(^|\s)(#(?!egg=).*|--hash.*)", "", start + line).strip(), ""
        place = f"{shown(path)}:{number}"
        included = re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", text)
        egg = re.search(r"#egg=([\w.-]+)", text) or re.search(r"(\w+)-\d[^/]*\.whl$", text)
        if included:
            other = os.path.join(os.path.dirname(path), included[1])
            yield from read_requirements(other, (*above, os.path.realpath(path)))
        elif egg or (text and not text.startswith(("-", ".", "/"))):
            yield parse_requirement(egg[1] if egg else text, place), place


# Extras with these names are for developing a distribution, not for using it.
DEVELOPER_EXTRAS = re.compile(
    "test|dev|doc|lint|typ|check|bench|build|cover|mypy|all|full|complete"
)


class Distribution:
    def __init__(self, folder: str, metadata_name: str) -> None:
        self.folder = folder
        self.metadata_path = os.path.join(folder, metadata_name)
        self.name = normal_name(metadata_name.rpartition(".")[0].partition("-")[0])
        self._metadata = PathDistribution(Path(self.metadata_path))

    def _lines(self, name: str) -> list[str]:
        try:
            return (self._metadata.read_text(name) or "").splitlines()
        except (OSError, ValueError):
            return []

    @cached_property
    def version(self) -> str:
        lines = self._lines("METADATA") or self._lines("PKG-INFO") or self._lines("")
        return next((line[8:].strip() for line in lines if line.startswith("Version:")), "")

    @cached_property
    def requirements(self) -> list[Requirement]:
        return [Requirement(text) for text in self._metadata.requires or [] if text[:1].isalnum()]

    @property
    def python_requirement(self) -> Requirement:
        versions = self._metadata.metadata.get_all("Requires-Python") or [""]
        return Requirement("python" + versions[0])

    @cached_property
    def _points(self) -> list[EntryPoint]:
        try:
            return list(self._metadata.entry_points)
        except (OSError, TypeError, ValueError, configparser.Error):
            return []  # The file comes as it is, and fails whoever reads it, as in place.

    @cached_property
    def entry_points(self) -> list[tuple[str, str]]:
        """The group and the top-level module of each entry point."""
        return [(each.group, re.split(r"[.:\s\[]", each.value)[0]) for each in self._points]

    @property
    def programs(self) -> set[str]:
        return {each.name for each in self._points if each.group == "console_scripts"}

    @cached_property
    def _origin(self) -> dict[str, Any]:
        """Where the distribution was installed from, if not from an index: see PEP 610."""
        try:
            return dict(json.loads("".join(self._lines("direct_url.json")) or "{}"))
        except (TypeError, ValueError):
            return {}

    @property
    def is_built_here(self) -> bool:
        return "dir_info" in self._origin

    @cached_property
    def source_folder(self) -> str:
        """The source folder of an editable install, or "" for any other install."""
        is_editable = self._origin.get("dir_info", {}).get("editable")
        url = self._origin.get("url", "")
        return os.path.realpath(unquote(urlparse(url).path)) if is_editable else ""

    @cached_property
    def recorded(self) -> list[str]:
        """The paths in RECORD. Debian's packages and some of conda's have no such file."""
        lines = (line for line in self._lines("RECORD") if "\0" not in line)
        return [row[0] for row in csv.reader(lines) if row]

    @cached_property
    def modules(self) -> set[str]:
        names = {path.partition("/")[0].partition(".")[0] for path in self.recorded}
        if self.source_folder or not names:
            names = {*self._lines("top_level.txt")} or top_level_modules(self.pointers)
            names = names or {self.name.replace("-", "_")}
        return {name for name in names if name.isidentifier() and not name.startswith("__")}

    @property
    def unlisted_modules(self) -> set[str]:
        """The modules whose files RECORD does not list, so that only importlib can find them."""
        if self.recorded and not self.source_folder:
            return set()
        return self.modules | {module for _, module in self.entry_points}

    @cached_property
    def pointers(self) -> set[str]:
        """An editable install's .pth files and finders, which name folders of this machine."""
        names = self.recorded if self.source_folder else []
        own = (name for name in names if "/" not in name and name.endswith((".pth", ".py")))
        return {os.path.join(self.folder, name) for name in own}

    def files(self) -> Iterator[str]:
        """Yields the installed files, except the pointers."""
        yield from files_below(self.metadata_path)
        for path in (each for each in self.recorded if "__pycache__/" not in each):
            file = os.path.normpath(os.path.join(self.folder, path))
            if file not in self.pointers and os.path.isfile(file):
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
        may_be_editable = not is_within(path, sys.prefix)
        return [
            each
            for each in self.by_name.values()
            if (each.folder == os.path.dirname(path) and module in each.modules)
            or (may_be_editable and each.source_folder and is_within(path, each.source_folder))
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

    def __init__(
        self,
        environment: Environment,
        *,
        for_any_python: bool = False,
        wheel_users: dict[str, list[str]] | None = None,
    ) -> None:
        self._wheel_users = wheel_users or {}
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
        for family, users in self._wheel_users.items():
            if name.startswith(tuple(users)):
                for other in self._environment.by_name.values():
                    if other.name.startswith(family + "-"):
                        self.add(other)

    def _wants(self, requirement: Requirement, extras: set[str]) -> bool:
        """Returns whether to follow `requirement` of a distribution that is wanted with `extras`.

        Nothing records which extras the user installed. So for a packed interpreter, every extra
        that is not for developers counts as wanted.
        """
        if self._for_any_python:
            return not requirement.for_extras or bool(requirement.for_extras & extras)
        unwanted = set(filter(DEVELOPER_EXTRAS.search, requirement.for_extras)) - extras
        return requirement.applies() and (not unwanted or unwanted != requirement.for_extras)
