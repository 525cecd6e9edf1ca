"""Starts pytest with kpack's plugin. The runner gives this folder to Python as its script."""

from __future__ import annotations

import importlib.util
import json
import os
import sys

from kpack_settings import HOST_PREFIX, read_settings


def add_packed_folders(python_folder: str) -> None:
    settings = read_settings(python_folder)
    sys.path[:0] = settings.paths("for-pytest")
    sys.path.extend(settings.paths("spare"))
    if importlib.util.find_spec("pytest") is None:
        sys.path[:0] = settings.paths("carried")


def hide_host_settings() -> dict[str, str]:
    """Removes the host's PYTEST_* variables from the environment, and returns them."""
    names = [name for name in os.environ if name.startswith("PYTEST_")]
    return {
        name: os.environ.pop(name)
        for name in names
        if os.environ[name] == os.environ.get(HOST_PREFIX + name)
    }


def main() -> int:
    with open(os.environ.pop("KPACK_PYTEST_REQUEST"), encoding="utf-8") as file:
        request = json.load(file)
    # kpack's hash seed has taken effect, and the tests' children must not inherit it.
    if request["has_our_seed"]:
        del os.environ["PYTHONHASHSEED"]
        os.environ.update(request["host_seed"])
    script_folder = sys.path[0]
    add_packed_folders(os.path.dirname(os.path.normpath(script_folder)))
    hidden = hide_host_settings()

    import kpack_plugin
    import pytest

    sys.path.remove(script_folder)
    plugin = kpack_plugin.Plugin(request, hidden)
    return plugin.finish(pytest.main(sys.argv[1:], plugins=[plugin]))


sys.exit(main())
