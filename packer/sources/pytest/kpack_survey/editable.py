"""Asks the import hooks of editable installs which modules they provide, and from where.

Such a hook names folders of the build machine, and some rebuild the project. So it is not packed,
and the settings have a row for each module that only the hook could find.
"""

from __future__ import annotations

import os
import pkgutil
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, Iterable

from .protocol import holds_code

# The attributes in which a hook, or its module, keeps the names that it knows: those of setuptools,
# scikit-build-core, meson-python and the package editables.
NAME_TABLES = (
    *("MAPPING", "NAMESPACES", "known_source_files", "known_wheel_files"),
    *("_top_level_modules", "_redirections"),
)
# Values of ModuleSpec.loader_state, and keys of the settings. They say whether the hook is asked
# before sys.path is searched, or after.
FIRST, LAST = "first-module", "module"


def hooks() -> list[Any]:
    return [each for each in sys.meta_path if "editable" in getattr(each, "__module__", "")]


def names_of(hook: Any) -> set[str]:
    holders = (hook, sys.modules.get(hook.__module__))
    return {name for each in holders for table in NAME_TABLES for name in getattr(each, table, ())}


def top_level_modules(pointers: Iterable[str]) -> set[str]:
    """Returns the modules that an editable install's .pth files and hooks lead to."""
    files = set(pointers)
    names: set[str] = set()
    for hook in hooks():
        if os.path.realpath(getattr(sys.modules.get(hook.__module__), "__file__", "")) in files:
            names.update(name.partition(".")[0] for name in names_of(hook))
    for file in (each for each in files if each.endswith(".pth") and os.access(each, os.R_OK)):
        with open(file, errors="replace") as lines:
            for folder in filter(os.path.isdir, (line.strip() for line in lines if line[0] == "/")):
                # In a project's top folder, a single file is more likely a script such as setup.py.
                is_top = os.path.exists(os.path.join(folder, "pyproject.toml"))
                found = pkgutil.iter_modules([folder])
                names.update(each.name for each in found if each.ispkg or not is_top)
                # pkgutil passes over namespaces. Beside a package, such a folder is likely private.
                others = [] if is_top or names else filter(str.isidentifier, os.listdir(folder))
                names.update(name for name in others if holds_code(os.path.join(folder, name)))
    return names


def plain_spec(name: str, found: ModuleSpec | None, order: str) -> ModuleSpec:
    """Returns `found` with only real paths. Without `found`, the module is an empty namespace."""
    origin = found.origin if found and found.origin and os.path.isfile(found.origin) else None
    spec = ModuleSpec(name, None, origin=origin, loader_state=order)
    spec.has_location = origin is not None
    if found is None or found.submodule_search_locations is not None:
        folders = list(filter(os.path.isdir, (found and found.submodule_search_locations) or []))
        spec.submodule_search_locations = folders or ([os.path.dirname(origin)] if origin else [])
    return spec


def specs_from_hooks(top: str) -> dict[str, ModuleSpec]:
    """Returns, by name, the module `top` and those below it that a hook provides."""
    specs: dict[str, ModuleSpec] = {}
    for hook in hooks():
        order = FIRST if sys.meta_path.index(hook) < sys.meta_path.index(PathFinder) else LAST
        waiting = sorted(name for name in names_of(hook) if name.partition(".")[0] == top)
        for name in waiting:
            found = hook.find_spec(name, None)
            spec = plain_spec(name, found, order)
            # meson-python's packages have a made-up folder, which only its own code can list.
            folders = (found and found.submodule_search_locations) or []
            made_up = [each for each in folders if not os.path.isdir(each)]
            children = (each.name for each in pkgutil.iter_modules(made_up, name + "."))
            waiting += [each for each in children if each not in waiting]
            parent = specs.get(name.rpartition(".")[0])
            beside = parent and PathFinder.find_spec(name, parent.submodule_search_locations or [])
            is_plain = beside and spec.origin and beside.origin == spec.origin
            if not is_plain or len(spec.submodule_search_locations or []) > 1:
                specs.setdefault(name, spec)
    return specs
