"""Parses the requirements given by a distribution, a flag or a requirements file."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
from functools import cached_property
from typing import Any, Iterator

from .job import RefusalError, read_text, shown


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
