"""Starts pytest with kpack's plugins. The runner gives this folder to Python as its script.

runtime/frameworks/pytest.cpp writes the request, and pytest_command_line.cpp the options. There is
no request under `--exec pytest`, and there are no options in place, under `kpack bundle --check`.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys

from kpack_settings import Settings, read_settings


def add_packed_folders(settings: Settings) -> None:
    sys.path[:0] = settings.paths("for-pytest")
    sys.path.extend(settings.paths("spare"))
    if importlib.util.find_spec("pytest") is None:
        sys.path[:0] = settings.paths("carried")


def main() -> int:
    options = json.loads(os.environ.pop("KPACK_PYTEST_OPTIONS", "{}"))
    settings = read_settings(os.path.dirname(os.path.normpath(sys.path[0])))
    script_folder = sys.path[0] = os.path.join(settings.folder, "kpack")
    add_packed_folders(settings)
    is_packed_python = "kpack_site" in sys.modules
    if not is_packed_python:
        settings.keep_bytecode_out_of_shared_files()
        settings.add_editable_finders()

    import kpack_channel
    import kpack_command_line
    import kpack_coverage
    import kpack_plugin
    import kpack_warnings
    import pytest
    from _pytest.assertion import rewrite

    sys.path.remove(script_folder)
    kpack_coverage.hide_own_modules()
    if not is_packed_python:
        vars(rewrite)["get_cache_dir"] = settings.pytest_cache_finder(rewrite.get_cache_dir)

    channel = kpack_channel.Channel(os.environ.pop("KPACK_PYTEST_REQUEST", ""))
    command_line = kpack_command_line.CommandLine(channel, options)
    plugins: list[object] = [command_line]
    if not channel.request:
        return pytest.main(sys.argv[1:], plugins=plugins)
    # kpack's hash seed has taken effect, and the tests' children must not inherit it.
    if channel.request["has_our_seed"]:
        del os.environ["PYTHONHASHSEED"]
        os.environ.update(channel.request["host_seed"])
    folder = options.get("shared_folder", "")
    if channel.request["action"] == "sum_up":
        kpack_coverage.sum_up(channel, folder)
        kpack_warnings.sum_up(channel, folder)
        channel.send("end")
        return 0
    if folder:
        plugins += [
            kpack_coverage.Measuring(channel, folder),
            kpack_warnings.Counting(channel, folder),
        ]
    plugin = kpack_plugin.Plugin(channel, command_line, options.get("paths", []))
    return plugin.finish(pytest.main(sys.argv[1:], plugins=[*plugins, plugin]))


sys.exit(main())
