"""Deals with what is installed, but that no test is known to import.

By default it is all packed, since entry points, optional imports and computed imports can lead
anywhere. What is not packed is listed, so that a test which imports it fails.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
from itertools import groupby
from typing import Iterator

from .distributions import Distribution, Environment, normal_name
from .embedding import ON_REQUEST, EmbeddedPython
from .modules import STANDARD_LIBRARY, find_installed, paths_of, site_folders
from .protocol import AnswerBuilder, Job, Role, files_below, holds_code, is_within

MODULE_FILE = re.compile(r"([A-Za-z_]\w*)(\.py|(\.[\w-]+)?\.so)")


def search_folders() -> list[str]:
    return list(filter(os.path.isdir, dict.fromkeys(map(os.path.realpath, sys.path))))


def is_standard_file(path: str) -> bool:
    return is_within(path, STANDARD_LIBRARY) and not any(
        is_within(path, each) for each in site_folders()
    )


def module_at(path: str) -> str:
    """Returns the name by which Python would import the file or folder `path`, or ""."""
    name = os.path.basename(path)
    if os.path.isdir(path):
        return name if name.isidentifier() and name != "__pycache__" else ""
    match = MODULE_FILE.fullmatch(name)
    return match[1] if match else ""


def has_other_portion(namespace: str, packed: set[str]) -> bool:
    return any(os.path.join(each, *namespace.split(".")) in packed for each in search_folders())


class Unimported:
    def __init__(
        self,
        job: Job,
        environment: Environment,
        imported: list[Distribution],
        builder: AnswerBuilder,
        embedding: EmbeddedPython,
    ) -> None:
        self._job = job
        self._builder = builder
        self._embedding = embedding
        self._all = list(environment.by_name.values())
        others = [each for each in self._all if each not in imported]
        # What the user has excluded, or has left to the target, is simply absent.
        self._absent_names = {*job.excludes, *job.host_modules}
        excluded = set(map(normal_name, job.excludes))
        self._absent = [
            each for each in others if each.name in excluded or each.modules & self._absent_names
        ]
        self._spare = [each for each in others if each not in self._absent]
        names = {name for each in self._absent for name in (each.name, *each.modules)}
        builder.answer.excluded += (
            name for name in job.excludes if {name, normal_name(name)} & names
        )

    def pack(self) -> list[Distribution]:
        """Adds the rest of the environment, and returns its distributions."""
        for each in self._spare:
            self._embedding.add_distribution(each, Role.SPARE)
            for name in sorted(each.unlisted_modules):
                self._add_module(name)
        unwanted = {file for each in self._absent for file in each.files()}
        unwanted.update(file for each in self._all for file in each.pointers)
        names = self._absent_names.union(*(each.unlisted_modules for each in self._absent))
        for folder in filter(site_folders().__contains__, search_folders()):
            self._embedding.add_to_path(folder)
            for path in (os.path.join(folder, name) for name in os.listdir(folder)):
                if os.path.basename(path) != "__pycache__" and module_at(path) not in names:
                    files = (file for file in self._files_in_site(path) if file not in unwanted)
                    self._embedding.add_files(files, Role.SPARE)
        return self._spare

    def pack_shadows(self) -> None:
        """Adds each module that hides an installed one, which the tests would otherwise get."""
        later: set[str] = set()
        by_hook = {name for each in self._all if each.source_folder for name in each.modules}
        for folder in reversed(search_folders()):
            names = {module_at(os.path.join(folder, name)) for name in os.listdir(folder)} - {""}
            if folder not in site_folders() and not is_standard_file(folder):
                sources = (each.source_folder for each in self._all if each.source_folder)
                hidden = later if any(is_within(folder, s) for s in sources) else later | by_hook
                for name in sorted(names & hidden - self._absent_names):
                    self._add_module(name, only_in=folder)
            later |= names

    def _add_module(self, top: str, only_in: str = "/") -> None:
        # The module may be found by a distribution's own code, which may fail in any way.
        with contextlib.suppress(Exception):
            for name, spec in find_installed(top).items():
                is_there = any(is_within(os.path.realpath(p), only_in) for p in paths_of(spec))
                if (is_there or only_in == "/") and not is_standard_file(str(spec.origin)):
                    self._embedding.add_module(name, spec, Role.SPARE)

    def _files_in_site(self, path: str) -> Iterator[str]:
        checkouts = self._embedding.checkouts
        links = set()
        for folder, files in groupby(files_below(path), os.path.dirname):
            if link := checkouts.link_above(folder):
                links.add(link)
            else:
                yield from files
        for link in sorted(links):
            yield from checkouts.files_of(link)

    def pack_metadata(self) -> None:
        """Adds only the metadata, so that an entry point is listed, and fails when it is loaded."""
        for each in self._spare:
            self._embedding.add_files(files_below(each.metadata_path), Role.SPARE)
            self._embedding.add_to_path(each.folder)

    def list_left_out(self) -> None:
        """Writes a setting for each module that can be imported in place, and is not packed."""
        packed = self._embedding.packed_paths()
        left_out: dict[str, str] = {}  # What the user would name, by module.
        for folder in search_folders():
            for module, path in self._unpacked_modules(folder, packed):
                left_out.setdefault(module, self._owner_of(path) or module)
        left_out.update(
            (name, each.name)
            for each in self._spare
            if each.source_folder and self._job.imports_only
            for name in each.modules
        )
        absent = self._absent_names | {each.name for each in self._absent}
        for module, owner in sorted(left_out.items()):
            if owner in self._job.excludes:
                self._builder.answer.excluded.append(owner)
            elif not absent & {owner, module.partition(".")[0]}:
                self._builder.set("left-out", module, owner)
                self._builder.answer.left_out.append(owner)

    def _unpacked_modules(
        self, folder: str, packed: set[str], package: str = ""
    ) -> Iterator[tuple[str, str]]:
        in_site = any(is_within(folder, each) for each in site_folders())
        is_standard = is_standard_file(folder)
        on_request = set().union(*ON_REQUEST.values())
        for path in (os.path.join(folder, name) for name in os.listdir(folder)):
            name = module_at(path)
            is_namespace = os.path.isdir(path) and not os.path.isfile(f"{path}/__init__.py")
            if not name or self._builder.is_local(path) or (is_standard and name not in on_request):
                continue
            if is_namespace and not (os.access(path, os.R_OK) if in_site else holds_code(path)):
                continue
            if is_namespace and (path in packed or has_other_portion(package + name, packed)):
                yield from self._unpacked_modules(path, packed, f"{package}{name}.")
            elif path not in packed and not any(path in each.pointers for each in self._all):
                yield package + name, path

    def _owner_of(self, path: str) -> str:
        for each in self._spare + self._absent:
            below = os.path.relpath(path, each.folder)
            if module_at(path) in each.modules and "/" not in below:
                return each.name
            if any(is_within(file, below) for file in each.recorded if "/" in below):
                return each.name
        return ""
