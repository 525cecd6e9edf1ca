"""A pytest plugin for the options that kpack and pytest must agree on."""

from __future__ import annotations

import fcntl
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import pytest
from _pytest.pathlib import rm_rf

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kpack_channel import Channel

# The bundle's flags of these names do what pytest's, or xdist's, do.
SHARED_FLAGS = {
    *("--deselect", "--last-failed", "--lf", "--exitfirst", "--maxfail", "--verbose", "--quiet"),
    *("--durations", "--color", "--junitxml", "--junit-xml", "--numprocesses"),
    *("--collect-only", "--collectonly", "--co"),
}

# kpack distributes the cases, and xdist starts no workers.
NO_XDIST = {"numprocesses": 0, "dist": "no", "distload": False}


def empty_once(folder: str, shared_folder: str) -> None:
    """The first worker of the run empties `folder`, while the others wait."""
    os.makedirs(shared_folder, exist_ok=True)
    with open(os.path.join(shared_folder, "emptied"), "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if ascii(folder) not in record.read():
            if os.path.exists(folder):
                rm_rf(Path(folder))
            os.mkdir(folder, 0o700)
            record.write(ascii(folder))


class CommandLine:
    def __init__(self, channel: Channel, options: dict[str, Any]) -> None:
        self._channel = channel
        self._options = options
        self._is_debugging = False
        self.distribution = ""  # The value that xdist's --dist had.

    def _refuse(self, problem: str, remedy: str) -> NoReturn:
        self._channel.send("refusal", problem=problem, remedy=remedy)
        raise pytest.UsageError(f"{problem}; {remedy}")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        """Runs before pytest captures the streams, and before pytest-cov looks for xdist."""
        given = early_config.known_args_namespace
        request = self._channel.request
        if request and hasattr(given, "numprocesses"):
            vars(given).update(NO_XDIST)
        may_run = request.get("action", "run") == "run" or request.get("fifo")
        if may_run and (getattr(given, "usepdb", False) or getattr(given, "trace", False)):
            self._take_terminal("--pdb" if given.usepdb else "--trace")
        yield

    def _take_terminal(self, flag: str) -> None:
        """With no terminal, pdb would quit at once, and --trace would pass a test unrun."""
        self._is_debugging = True
        if self._channel.request.get("workers", 1) > 1:
            self._refuse(f"{flag} cannot share a terminal among workers", "leave out -j")
        if os.isatty(0):
            return
        try:
            terminal = os.open(self._options.get("terminal", ""), os.O_RDWR | os.O_NOCTTY)
        except OSError:
            self._refuse(
                f"{flag} starts a debugger, which needs a terminal, and this run has none",
                f"leave out {flag}, or run on a terminal, as with ssh -t or docker run -it",
            )
        self._channel.send("has-terminal")
        for stream in range(3):
            os.dup2(terminal, stream)
        os.close(terminal)
        stdout: Any = sys.stdout
        stdout.reconfigure(line_buffering=True)

    def pytest_enter_pdb(self, pdb: Any) -> None:
        """Makes the end of the input stop the run, as `quit` does. pytest would pass the test."""
        if not self._is_debugging:
            return

        def set_quit() -> None:
            type(pdb).set_quit(pdb)
            self._channel.send("quit")
            pytest.exit("Quitting debugger")

        pdb.set_quit = set_quit

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        self._refuse_clashes(config)
        if self._channel.request and hasattr(config.option, "numprocesses"):
            self.distribution = config.option.dist
            vars(config.option).update(NO_XDIST, tx=[])
        has_workers = self._channel.request.get("workers", 1) > 1
        if has_workers and getattr(config.option, "benchmark_json", None):
            self._refuse(
                "the workers would overwrite one another's --benchmark-json",
                "leave out -j, or take the figures from the bundle's --json",
            )
        self._choose_paths(config)
        if config.option.basetemp:
            self._choose_base_temp(config)
        yield

    def _choose_paths(self, config: pytest.Config) -> None:
        """Collects the suite's folder, unless the user has given pytest other paths."""
        suite = self._options.get("suite_path")
        given = set(config.option.file_or_dir).difference(config.getini("addopts"), [suite])
        if suite and not config.option.file_or_dir:
            config.args[:] = [suite]
        elif given and self._channel.request and self._options.get("has_other_pytest_suites"):
            self._refuse(
                f"each of the bundle's pytest suites would collect {min(given)}",
                "give it as an id, before any -- and not in PYTEST_ADDOPTS",
            )
        elif given and self._channel.request and suite in config.args:
            config.args.remove(suite)

    def _choose_base_temp(self, config: pytest.Config) -> None:
        """pytest empties that folder. Its own check protects only the run's working folder."""
        base = config.option.basetemp
        callers = Path(self._options.get("callers_folder", "/"))
        for folder in (callers, *callers.parents) if os.path.exists(base) else ():
            if os.path.exists(folder) and os.path.samefile(base, folder):
                self._refuse(f"--basetemp={base} would delete your folder", "name a new folder")
        if self._channel.request.get("workers", 1) > 1:
            empty_once(base, self._options["shared_folder"])
            config.option.basetemp = f"{base}/popen-gw{self._channel.request['worker'] - 1}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config) -> None:
        """Lets -m name other suites' labels under --strict-markers, once the tests are imported."""
        words = re.findall(r"[^\s()]+", config.option.markexpr)
        for word in words if self._options.get("has_other_suites") else ["kpack_false"]:
            config.addinivalue_line("markers", word)

    def _refuse_clashes(self, config: pytest.Config) -> None:
        groups = [*config._parser._groups, config._parser._anonymous]
        declared = {name for group in groups for each in group.options for name in each.names()}
        if config.pluginmanager.has_plugin("timeout"):
            declared.discard("--timeout")
        for flag in sorted(
            declared.intersection(self._options.get("own_flags", [])) - SHARED_FLAGS
        ):
            self._channel.send("clash", flag=flag)
            raise pytest.UsageError(f"{flag} is also a flag of the bundle")
