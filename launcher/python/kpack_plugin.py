"""A pytest plugin that runs the cases that kpack's runner requests, and reports each result.

The plugin works with pytest 7 to 9.
"""

from __future__ import annotations

import faulthandler
import io
import os
import signal
import warnings
from collections import Counter
from typing import TYPE_CHECKING, Any

import _pytest.capture
import pytest
from _pytest.reports import CollectReport
from kpack_benchmark import figures_of, is_benchmark, keep_measuring
from kpack_verdict import Verdict, excerpt

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kpack_channel import Channel
    from kpack_command_line import CommandLine

NOT_COLLECTED = "pytest did not collect it again; a case must have the same id in each process"


def may_have_gpu_context(marks: list[str], open_file: type[io.FileIO] = io.FileIO) -> bool:
    """Returns whether this process has mapped a GPU driver, whose files contain `marks`.

    `open_file` is bound at import time, because a test may patch `open`, `io` and `os`.
    """
    with open_file("/proc/self/maps") as file:
        maps = file.readall()
    return any(mark.encode() in maps for mark in marks)


def group_of(item: pytest.Item, distribution: str) -> str:
    """Returns the group of `item` that xdist's mode `distribution` keeps on one worker, or ""."""
    mark = item.get_closest_marker("xdist_group")
    if distribution == "loadfile":
        return item.nodeid.partition("::")[0]
    if distribution == "loadscope":
        return item.nodeid.partition("[")[0].rpartition("::")[0]
    return str(mark.args[0] if mark.args else mark.kwargs.get("name", "default")) if mark else ""


def capture_into(paths: list[str]) -> None:
    """Makes pytest use `paths` for its first capture files, for the runner to read on a crash."""
    original = getattr(_pytest.capture, "TemporaryFile", None)

    def named(*arguments: Any, **options: Any) -> Any:
        return (
            io.FileIO(paths.pop(0), "w+") if paths else original and original(*arguments, **options)
        )

    vars(_pytest.capture)["TemporaryFile"] = named


class UnchangedExitCode(int):
    """An exit code whose type shows that no plugin has replaced it."""


class XdistWorker:
    """Provides xdist's `worker_id` fixture under -j, for tests that isolate themselves by it."""

    @pytest.fixture(scope="session")
    def worker_id(self) -> str:
        return os.environ["PYTEST_XDIST_WORKER"]


def canonical(folder: str) -> str:
    """Returns one spelling for a folder that has both a build machine's path and a real one."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


class Plugin:
    def __init__(self, channel: Channel, command_line: CommandLine, named_paths: list[str]) -> None:
        self._channel = channel
        self._send = channel.send
        self._command_line = command_line
        self._take_request()
        self._root = canonical(os.environ["KPACK_ROOT"])
        self._files = {name.partition("::")[0] for name in self._case_order}
        # A conftest.py may have given the cases other ids.
        if not all(os.path.exists(os.path.join(self._root, file)) for file in self._files):
            self._files.clear()
        self._named_paths = named_paths
        self._warnings: set[tuple[str, str]] = set()  # Those that have been sent, with their cases.
        self._shows_warnings = True
        self._prefix = ""
        self._session: pytest.Session | None = None
        # The collectors that failed or were skipped.
        self._collectors: dict[str, Verdict] = {}
        self._names: dict[pytest.Item, str] = {}
        self._verdict = Verdict()
        self._figures: list[dict[str, Any]] = []  # Of the running case.
        self._failures = 0
        self._is_filtered = False
        self._has_stopped = False
        self._is_running = False
        capture_into(list(self._request["captured"]))
        # Dump the stacks on SIGTERM, so that a timeout shows where even native code hung.
        faulthandler.register(signal.SIGTERM, file=os.dup(2), chain=True)

    def _take_request(self) -> None:
        self._request = self._channel.request
        self._lists = self._request["action"] == "list"
        self._case_order = {name: place for place, name in enumerate(self._request["cases"])}

    def _name_of(self, nodeid: str) -> str:
        name = self._prefix + nodeid if nodeid not in ("", ".") else self._prefix[:-1] or "."
        return name.encode("utf-8", "backslashreplace").decode()

    def _is_wanted(self, name: str) -> bool:
        return not self._case_order or name in self._case_order

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        self._shows_warnings = not early_config.known_args_namespace.disable_warnings
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        folder = os.path.relpath(canonical(str(config.rootpath)), self._root)
        self._prefix = "" if folder == "." else folder + "/"
        config.option.continue_on_collection_errors = True
        config.option.collectonly |= self._lists and not self._channel.may_wait
        if hasattr(config.option, "numprocesses") and self._request["workers"] > 1:
            os.environ["PYTEST_XDIST_WORKER"] = f"gw{self._request['worker'] - 1}"
            os.environ["PYTEST_XDIST_WORKER_COUNT"] = str(self._request["workers"])
            config.pluginmanager.register(XdistWorker())
            keep_measuring()
        yield

    def pytest_warning_recorded(
        self, warning_message: warnings.WarningMessage, nodeid: str
    ) -> None:
        shown = warning_message
        text = warnings.formatwarning(shown.message, shown.category, shown.filename, shown.lineno)
        warning = (excerpt(text), self._name_of(nodeid) if nodeid else "")
        if self._shows_warnings and warning not in self._warnings:
            self._warnings.add(warning)
            self._send("warning", text=warning[0], name=warning[1])

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> CollectReport | None:
        """Skips collecting a file with no wanted case, as if only other files had been named."""
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        name = self._name_of(collector.nodeid).partition("::")[0]
        is_named = any((name + "/").startswith(path + "/") for path in self._named_paths)
        if is_file and (
            (self._files and name not in self._files) or (self._named_paths and not is_named)
        ):
            self._is_filtered = True
            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collectreport(self, report: CollectReport) -> None:
        if not report.passed:
            self._collectors.setdefault(self._name_of(report.nodeid), Verdict()).add(report)

    def pytest_deselected(self) -> None:
        self._is_filtered = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._session = session
        name_counts: Counter[str] = Counter()
        for item in session.items:
            name = self._name_of(item.nodeid)
            name_counts[name] += 1
            self._names[item] = name if name_counts[name] == 1 else f"{name} ({name_counts[name]})"
        if not self._case_order:
            self._send_list(session.items)
        if self._lists and self._channel.may_wait:
            self._wait_for_cases()
        if self._lists:
            session.config.option.collectonly = True
            return
        items = [item for item in session.items if self._is_wanted(self._names[item])]
        if self._request["in_given_order"]:
            items.sort(key=lambda item: self._case_order.get(self._names[item], 0))
        for name, verdict in self._collectors.items():
            if self._is_wanted(name):
                self._failures += verdict.has_failed
                self._send("result", name=name, began=False, **verdict.fields())
        for name in self._case_order.keys() - self._names.values() - self._collectors.keys():
            self._send("result", name=name, began=False, outcome="failed", message=NOT_COLLECTED)
        self._has_stopped = self._is_at_limit()
        session.items[:] = [] if self._has_stopped else items

    def _wait_for_cases(self) -> None:
        """Lets this process run the cases too, so that the tests are imported only once."""
        has_context = may_have_gpu_context(self._request["gpu_mappings"])
        if self._request["may_wait_on_gpu"] or not has_context:
            self._channel.wait_for_cases()
            self._take_request()

    def _send_list(self, items: list[pytest.Item]) -> None:
        cases = [
            {"name": name, "defect": verdict.fields()["output"] if verdict.has_failed else ""}
            for name, verdict in self._collectors.items()
        ]
        cases += (
            {
                "name": self._names[item],
                "group": group_of(item, self._command_line.distribution),
                "is_benchmark": is_benchmark(item),
            }
            for item in items
        )
        self._send("list", cases=cases, filtered=self._is_filtered)

    def _is_at_limit(self) -> bool:
        return bool(0 < self._request["failures_left"] <= self._failures)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        name = self._names.get(item) or self._name_of(item.nodeid)
        self._verdict = Verdict()
        self._figures = []
        self._is_running = True
        self._send("begin", name=name)
        outcome: Any = yield
        if outcome.excinfo is None:  # Otherwise the test called pytest.exit() or the like.
            self._is_running = False
            fields = self._verdict.fields()
            self._send("result", name=name, began=True, figures=self._figures, **fields)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        yield
        self._figures = figures_of(item)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self._verdict.ends_shared_fixture |= fixturedef.scope != "function"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Iterator[None]:
        """Reports when a plugin sets the session's exit code, which a failed case would mask."""
        if session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = UnchangedExitCode(session.exitstatus)
        yield
        if not isinstance(session.exitstatus, UnchangedExitCode):
            self._send("exit-code-set")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if str(report.outcome) == "rerun":  # By pytest-rerunfailures.
            self._failures -= self._verdict.has_failed
            self._verdict = Verdict()
        had_failed = self._verdict.has_failed
        self._verdict.add(report)
        if had_failed or not self._verdict.has_failed or self._session is None:
            return
        self._failures += 1
        # A failure can leave a GPU context broken ("poisoned") for later cases. Without a GPU, the
        # later cases continue with their fixtures, as under plain pytest.
        may_poison = may_have_gpu_context(self._request["gpu_mappings"])
        if may_poison:
            self._send("may-poison")
        if self._is_at_limit() or (may_poison and self._request["stop_at_failure"]):
            self._session.shouldfail = "stopping, for kpack's runner"

    def finish(self, status: int) -> int:
        """Returns the process's exit code, given pytest's `status`.

        An empty run gives 0, and so do collection errors in files that were not requested, because
        the runner judges those itself.
        """
        session = self._session
        if session is None or self._is_running:
            return status
        has_stopped = bool(self._has_stopped or session.shouldfail or session.shouldstop)
        codes = pytest.ExitCode
        if status == codes.INTERRUPTED and session.shouldstop:
            status = codes.TESTS_FAILED
        if status in (codes.OK, codes.TESTS_FAILED, codes.NO_TESTS_COLLECTED):
            self._send("end", stopped=has_stopped)
        only_unrequested_failures = not self._failures and any(
            verdict.has_failed for verdict in self._collectors.values()
        )
        if status == codes.NO_TESTS_COLLECTED or (
            status == codes.TESTS_FAILED and only_unrequested_failures
        ):
            return 0
        return status
