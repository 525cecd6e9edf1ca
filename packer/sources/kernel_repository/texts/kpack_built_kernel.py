"""A pytest plugin that holds the tests to the kernel that kpack built, which lies beside this file.

Other builds of the same kernel may be installed, lie in the repository's build/ folder, or come
from the Hub. The usual ways to load the kernel are led to kpack's build. A test fails if it passes
while any other build is loaded.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, Sequence

import pytest

SETTINGS = json.loads(Path(__file__).with_suffix(".json").read_bytes())
PACKAGE: Path = Path(__file__).parent / SETTINGS["package"]
# A test may know the repository by its path on the build machine, or by its path in this run.
REPOSITORY_PATHS = [SETTINGS["repository"], os.environ.get("KPACK_KERNEL_REPOSITORY", "")]


def is_same(left: Path, right: Path | str) -> bool:
    try:
        return os.path.samefile(left, right)
    except OSError:
        return False


def names_own_builds(path: Path) -> bool:
    """Returns whether `path` is the repository, or lies where kernel-builder puts its builds."""
    tops = [each.parent for each in (path, *path.parents) if each.name in ("build", "result")]
    return any(is_same(top, each) for top in (*tops, path) for each in REPOSITORY_PATHS)


def redirect_local_loading(kernels: ModuleType) -> None:
    usual = kernels.get_local_kernel

    @functools.wraps(usual)
    def get_local_kernel(repo_path: Path, *more: Any, **named: Any) -> Any:
        is_own = names_own_builds(Path(os.path.abspath(repo_path)))
        return usual(PACKAGE if is_own else repo_path, *more, **named)

    vars(kernels)["get_local_kernel"] = get_local_kernel


class Finder:
    """Finds the package whatever sys.path holds, and adapts the `kernels` library as it loads."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name == PACKAGE.name:
            return PathFinder.find_spec(name, [str(PACKAGE.parent)])
        spec = PathFinder.find_spec(name) if name == "kernels" else None
        if spec is None or spec.loader is None or not spec.has_location:
            return None
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            if hasattr(module, "get_local_kernel"):
                redirect_local_loading(module)

        vars(spec.loader)["exec_module"] = exec_module
        return spec


@functools.lru_cache(maxsize=None)
def is_other_build(file: str) -> bool:
    """Returns whether the module in `file` is the top of another build of this kernel."""
    folder = Path(file).parent
    # Every build has an _ops.py.
    if not file.endswith("/__init__.py") or not os.path.exists(folder / "_ops.py"):
        return False
    if is_same(folder, PACKAGE):
        return False
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        name = json.loads((folder / "metadata.json").read_bytes())["name"]
        return str(name).replace("-", "_") == PACKAGE.name.lower()
    # An older build is a folder with the package's name, or a build variant that has such a folder.
    is_variant = folder.name.startswith("torch") and folder.parent.name == "build"
    return folder.name == PACKAGE.name or (is_variant and (folder / PACKAGE.name).is_dir())


@pytest.hookimpl(trylast=True)
def pytest_runtest_call() -> None:
    for module in list(sys.modules.values()):
        if not issubclass(type(module), ModuleType):
            continue
        # Asking a lazy module for an attribute would load that module.
        file = object.__getattribute__(module, "__dict__").get("__file__")
        if isinstance(file, str) and is_other_build(file):
            pytest.fail(
                f"the tests loaded {os.path.dirname(file)}, which is not the build of "
                f"{PACKAGE.name} that kpack made\n  hint: use `import {PACKAGE.name}`, or give "
                "get_kernel the repo-id of [general.hub] in build.toml, with a recent `kernels`",
                pytrace=False,
            )


sys.meta_path.insert(0, Finder)
