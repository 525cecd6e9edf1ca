"""Lays out the packages that a bundle carries for the target's own Python (--python host)."""

from __future__ import annotations

import os
import re
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Iterable

from .distributions import Distribution, DistributionSet, Environment
from .editable import FIRST
from .modules import ModuleTracker, module_row, paths_of, resolve_parent
from .protocol import AnswerBuilder, RefusalError, files_below, is_within

MINORS = range(8, 40)


def files_of(distribution: Distribution) -> list[str]:
    files = list(distribution.files())
    for name in [] if distribution.recorded else distribution.modules:
        path = os.path.join(distribution.folder, name)
        files += [*files_below(path), *files_below(path + ".py")]
    return [file for file in files if is_within(file, distribution.folder)]


def is_portable(distribution: Distribution) -> bool:
    files = files_of(distribution)
    return not distribution.source_folder and not any(
        file.endswith(tuple(EXTENSION_SUFFIXES)) for file in files
    )


def carry(builder: AnswerBuilder, key: str, distributions: Iterable[Distribution]) -> None:
    folder = f"system/kpack/{key}"
    for each in distributions:
        builder.set(key, builder.path_from_prefix(folder))
        if f"{each.name} {each.version}" not in builder.answer.distributions:
            builder.answer.distributions.append(f"{each.name} {each.version}")
        # Skip compiled modules. A distribution such as tomli has them only for speed.
        for file in (file for file in files_of(each) if not file.endswith(".so")):
            builder.answer.files[os.path.join(folder, os.path.relpath(file, each.folder))] = file


def runs_on(version: str, chosen: dict[str, Distribution]) -> bool:
    environment = {"python_version": version, "python_full_version": version + ".0"}
    return all(
        each.python_requirement.allows(version + ".99")
        and all(
            need.name in chosen or need.for_extras or not need.applies(**environment)
            for need in each.requirements
        )
        for each in chosen.values()
    )


def carry_pytest(builder: AnswerBuilder, environment: Environment) -> None:
    choice = DistributionSet(environment, for_any_python=True)
    choice.add(environment.by_name["pytest"])
    for plugin in environment.pytest_plugins():
        plugin_needs = DistributionSet(environment, for_any_python=True)
        plugin_needs.add(plugin)
        more = [each for name, each in plugin_needs.chosen.items() if name not in choice.chosen]
        if plugin.name.startswith("pytest-") and all(map(is_portable, more)):
            choice.add(plugin)
    carry(builder, "carried", choice.chosen.values())
    versions = (f"3.{minor}" for minor in MINORS)
    builder.answer.oldest_for_carried = next(
        (each for each in versions if runs_on(each, choice.chosen)), "3.8"
    )


def carry_own_packages(
    builder: AnswerBuilder, modules: ModuleTracker, environment: Environment
) -> None:
    """Makes the packages that are installed from the tests' project importable, with metadata."""

    def packed_path(path: str) -> str:
        if not builder.is_local(path):
            raise RefusalError(
                f"a package of the project has a part in {path}, which cannot be carried for "
                "another Python",
                "leave the package to the target with --host-module, or pack with --python embed",
            )
        return builder.path_from_prefix(builder.local_entry(path))

    for name, spec in modules.own.items():
        # The project's own copy wins over one that the target has installed.
        builder.set(FIRST, *module_row(name, spec, packed_path)[1:])
        for path in map(resolve_parent, paths_of(spec)):
            carry(
                builder,
                "spare",
                [each for each in environment.owners(name, path) if each.source_folder],
            )


def extension_versions(modules: ModuleTracker) -> dict[str, list[str]]:
    """Returns the tests' extension modules, each with the versions of Python that it is for."""
    imported = {name.rpartition(".")[2] for name in modules.names}
    folders = {os.path.dirname(path) for path in modules.read}
    files = [os.path.join(folder, name) for folder in folders for name in os.listdir(folder)]
    files = [file for file in files if not modules.is_in_site(file)]
    versions: dict[str, list[str]] = {}
    for name in sorted(map(os.path.basename, {*files, *modules.local})):
        match = re.fullmatch(r"(\w+)\.cpython-3(\d+).*\.so", name)
        if match and match[1] in imported:
            versions.setdefault(match[1], []).append(f"3.{match[2]}")
    return {name: list(dict.fromkeys(each)) for name, each in versions.items()}


def carry_packages(
    builder: AnswerBuilder, named: list[Distribution], choice: DistributionSet
) -> None:
    """Carries the portable distributions in `choice`, and leaves the others to the target.

    Raises RefusalError if one of `named`, which the user asked for, is not portable.
    """
    for each in named:
        if not is_portable(each):
            raise RefusalError(
                f"{each.name} is compiled or editable, and so cannot be carried for another Python",
                "leave it to the target, or pack with --python embed",
            )
    carry(builder, "spare", filter(is_portable, choice.chosen.values()))
