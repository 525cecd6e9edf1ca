"""Lays out the packages that a bundle carries for the target's own Python (--python host)."""

from __future__ import annotations

import os
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Iterable

from .distributions import Distribution, DistributionSet, Environment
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
