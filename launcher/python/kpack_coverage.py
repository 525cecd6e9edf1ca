"""Plugins that make pytest-cov report on a whole run, however many processes that takes.

Each process that runs cases only measures, into a folder of its own. One more process then runs no
case, and has pytest-cov combine the parts, write its reports and apply its limit.
"""

from __future__ import annotations

import glob
import io
import os
import shutil
import tempfile
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.terminal import TerminalReporter

if TYPE_CHECKING:
    import warnings
    from collections.abc import Iterator

    from kpack_channel import Channel


class Measuring:
    def __init__(self, channel: Channel, folder: str) -> None:
        self._channel = channel
        self._folder = folder

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        """Runs before pytest-cov's own hook, in which that reads its options and starts."""
        given = early_config.known_args_namespace
        if not getattr(given, "cov_source", None) or given.no_cov:
            yield
            return
        vars(given).update(cov_report={"": None}, cov_fail_under=0, cov_append=False)
        os.makedirs(self._folder, exist_ok=True)
        before = os.environ.get("COVERAGE_FILE")
        os.environ["COVERAGE_FILE"] = os.path.join(tempfile.mkdtemp(dir=self._folder), "coverage")
        self._channel.send("wants-sum-up")
        yield
        del os.environ["COVERAGE_FILE"]
        if before is not None:
            os.environ["COVERAGE_FILE"] = before


class SummingUp:
    def __init__(self, channel: Channel, folder: str) -> None:
        self._channel = channel
        self._folder = folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        """Collects nothing, and puts the parts where pytest-cov looks for those of subprocesses."""
        plugin: Any = session.config.pluginmanager.get_plugin("_cov")
        data_file = os.path.abspath(plugin.cov_controller.cov.config.data_file)
        os.makedirs(os.path.dirname(data_file), exist_ok=True)
        for number, part in enumerate(glob.glob(glob.escape(self._folder) + "/*/coverage*")):
            shutil.copyfile(part, f"{data_file}.part{number}")
        return True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo is not None:
            return
        text = io.StringIO()
        plugin: Any = session.config.pluginmanager.get_plugin("_cov")
        reporter = TerminalReporter(session.config, text)
        reporter._tw.hasmarkup = False
        plugin.pytest_terminal_summary(reporter)
        if text.getvalue():
            self._channel.send("summary", text=text.getvalue())
        if session.testsfailed:
            limit = plugin.options.cov_fail_under
            message = f"the coverage is {plugin.cov_total:.2f}%, and must be at least {limit}%"
            self._channel.send("result", name="", began=False, outcome="failed", message=message)
        self._channel.send("end")

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        # coverage's other warnings are about this process, which has measured nothing.
        if warning_message.category.__name__ == "CovReportWarning":
            self._channel.send("warning", text=str(warning_message.message))
