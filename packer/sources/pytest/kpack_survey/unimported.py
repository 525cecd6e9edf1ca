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
from .modules import STANDARD_LIBRARY, find_installed, site_folders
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


def is_namespace(path: str) -> bool:
    return os.path.isdir(path) and not os.path.isfile(f"{path}/__init__.py")


def shadows_in(folder: str, later: list[str], more_names: set[str]) -> Iterator[str]:
    """Yields the modules in `folder` that are also in a `later` folder, or among `more_names`."""
    readable = [each for each in later if os.access(each, os.R_OK)]
    hidden = more_names | {module_at(f"{each}/{n}") for each in readable for n in os.listdir(each)}
    for path in (os.path.join(folder, name) for name in sorted(os.listdir(folder))):
        name = module_at(path)
        if not name or name not in hidden or not os.access(path, os.R_OK):
            continue
        if is_namespace(path):  # Its portions merge, so only their modules can hide one another.
            portions = (os.path.join(each, name) for each in readable)
            yield from shadows_in(path, list(filter(is_namespace, portions)), set())
        else:
            yield path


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
                # Such a module is found by the distribution's own code, which may fail in any way.
                with contextlib.suppress(Exception):
                    for each_name, spec in find_installed(name).items():
                        if not is_standard_file(str(spec.origin)):
                            self._embedding.add_module(each_name, spec, Role.SPARE)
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
        folders = search_folders()
        for place, folder in enumerate(folders):
            if folder in site_folders() or is_standard_file(folder):
                continue
            editables = (each for each in self._all if each.source_folder)
            others = (each for each in editables if not is_within(folder, each.source_folder))
            by_hook = {name for each in others for name in each.modules}
            for path in shadows_in(folder, folders[place + 1 :], by_hook):
                if module_at(path) not in self._absent_names and not self._builder.is_local(path):
                    self._embedding.add_files(self._embedding.checkouts.files_of(path), Role.SPARE)
                    self._embedding.add_to_path(folder)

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
            if not name or self._builder.is_local(path) or (is_standard and name not in on_request):
                continue
            if is_namespace(path) and not self._may_be_imported(path, in_site=in_site):
                continue
            if is_namespace(path) and (path in packed or has_other_portion(package + name, packed)):
                yield from self._unpacked_modules(path, packed, f"{package}{name}.")
            elif path not in packed and not any(path in each.pointers for each in self._all):
                yield package + name, path

    def _may_be_imported(self, folder: str, *, in_site: bool) -> bool:
        """Any folder could be a namespace package, but few outside site-packages are."""
        if in_site:
            return os.access(folder, os.R_OK)
        return holds_code(folder) and all(folder != given.path for given in self._job.inputs)

    def _owner_of(self, path: str) -> str:
        for each in self._spare + self._absent:
            below = os.path.relpath(path, each.folder)
            if module_at(path) in each.modules and "/" not in below:
                return each.name
            if any(is_within(file, below) for file in each.recorded if "/" in below):
                return each.name
        return ""
