"""A pytest plugin that appends each outcome to a report as soon as it is known.

A line of the report is [whole path of the file, rest of the node id, outcome], and the last line
for a case holds. A case is "failed" from its start, so one that ends the process stays so. Cases
that are in the report already are left out, so another run goes on from there. A run that reaches
its end adds a line with `null`.
"""

from __future__ import annotations

import faulthandler
import json
import os
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--parity-report", type=Path)
    parser.addoption("--parity-timeout", type=int)


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # pytest-xdist's workers report to their parent.
        config.pluginmanager.register(Recorder(config))


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        path = config.getoption("parity_report")
        self.report = path.open("a", buffering=1)
        self.earlier = {tuple(json.loads(line)[:2]) for line in path.read_text().splitlines()}
        self.config = config
        self.stderr = os.dup(2)
        self.files: dict[str, Path] = {}  # By node id, which need not start at rootdir
        self.outcomes: list[str] = []  # Of the phases and subtests of the present case

    def key(self, node: str) -> tuple[str, str]:
        file, separator, rest = node.partition("::")
        return str(self.files.get(node, self.config.rootpath / file)), separator + rest

    def write(self, node: str, outcome: str) -> None:
        print(json.dumps([*self.key(node), outcome]), file=self.report)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self.files[collector.nodeid] = collector.path

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.write(report.nodeid, report.outcome)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.files.update((item.nodeid, item.path) for item in items)
        items[:] = [item for item in items if self.key(item.nodeid) not in self.earlier]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcomes = []
        self.write(nodeid, "failed")
        timeout = self.config.getoption("parity_timeout")
        faulthandler.dump_traceback_later(timeout, exit=True, file=self.stderr)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # pytest itself calls an xfail skipped, and an error or a strict xpass failed.
        is_subtest = hasattr(report, "context")
        if report.failed or not is_subtest:
            self.outcomes.append(report.outcome)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        faulthandler.cancel_dump_traceback_later()
        worst = (outcome for outcome in ("failed", "skipped") if outcome in self.outcomes)
        self.write(nodeid, next(worst, "passed"))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus != pytest.ExitCode.INTERRUPTED:
            print("null", file=self.report)
