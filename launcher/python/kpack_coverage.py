"""Makes pytest-cov report on a whole run, however many processes and suites that takes.

Each process that runs cases only measures, into a folder of its own. One more process then has
pytest-cov combine the parts and write its reports, and applies the limit. That process starts no
pytest session, in which other plugins would replace their reports with empty ones.

Suites with other options or another working folder are separate runs of pytest in place, and so
each such group has its own total.
"""

from __future__ import annotations

import argparse
import glob
import hashlib
import importlib
import io
import os
import pickle
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kpack_channel import Channel

NO_REPORT = {"": None}  # What `--cov-report=` gives.


class Measuring:
    """A pytest plugin. `folder` is the one that all processes of the run share."""

    def __init__(self, channel: Channel, folder: str) -> None:
        self._channel = channel
        self._folder = folder

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        """Runs before pytest-cov's own hook, in which that reads its options and starts."""
        given = vars(early_config.known_args_namespace)
        if given.get("cov_source") and not given["no_cov"]:
            names = sorted(name for name in given if name.startswith(("cov_", "no_cov")))
            settings = (os.getcwd(), {name: given[name] for name in names})
            group = (
                f"{self._folder}/coverage-{hashlib.sha256(ascii(settings).encode()).hexdigest()}"
            )
            os.makedirs(group, exist_ok=True)
            own = tempfile.mkdtemp(dir=group)
            with open(os.path.join(own, "options"), "wb") as file:
                pickle.dump(settings, file)
            os.replace(file.name, os.path.join(group, "options"))
            given.update(cov_report=NO_REPORT, cov_fail_under=0, cov_append=False)
            os.environ["COVERAGE_FILE"] = os.path.join(own, "coverage")
            self._channel.send("wants-sum-up")
        yield


def hide_own_modules() -> None:
    """Makes kpack's modules look like standard ones, which a bare --cov does not measure."""
    for name in [each for each in sys.modules if each.startswith("kpack_")]:
        sys.modules[name].__file__ = os.path.join(os.path.dirname(os.__file__), name + ".py")


class Group(NamedTuple):
    working_folder: str
    options: dict[str, Any]
    parts: list[str]  # The data files of its processes.


def read_group(folder: str) -> Group:
    with open(os.path.join(folder, "options"), "rb") as file:
        working_folder, options = pickle.load(file)
    return Group(working_folder, options, glob.glob(glob.escape(folder) + "/*/coverage*"))


def sum_up(channel: Channel, folder: str) -> None:
    groups = list(map(read_group, sorted(glob.glob(glob.escape(folder) + "/coverage-*"))))
    if len(groups) == 1:
        report_on(channel, groups[0], is_alone=True)
    elif groups:
        report_on_several(channel, groups)


def report_on_several(channel: Channel, groups: list[Group]) -> None:
    """The data file, and a report file that several groups name, cover all the groups."""
    counts = Counter(each for group in groups for each in group.options["cov_report"].items())
    common = {each for each in counts if counts[each] > 1 and not each[0].startswith("term")}
    for group in groups:
        if reports := group.options["cov_report"]:
            group.options["cov_report"] = dict(reports.items() - common) or NO_REPORT
        report_on(channel, group)
    options = {
        **groups[0].options,
        "cov_source": [source for group in groups for source in group.options["cov_source"]],
        "cov_report": dict(common) or NO_REPORT,
        "cov_fail_under": 0,
    }
    parts = [part for group in groups for part in group.parts]
    report_on(channel, Group(groups[0].working_folder, options, parts))


def report_on(channel: Channel, group: Group, *, is_alone: bool = False) -> None:
    os.chdir(group.working_folder)
    coverage = importlib.import_module("coverage")
    warnings.simplefilter("ignore")  # They would be about this process, which runs no test.
    plugin = importlib.import_module("pytest_cov.plugin").CovPlugin(
        argparse.Namespace(**group.options), None
    )
    controller = plugin.cov_controller
    # pytest-cov takes these files for those of subprocesses.
    data_file = os.path.abspath(controller.cov.config.data_file)
    os.makedirs(os.path.dirname(data_file), exist_ok=True)
    for number, part in enumerate(group.parts):
        shutil.copyfile(part, f"{data_file}.part{number}")
    controller.finish()

    text = io.StringIO()
    limit = plugin.options.cov_fail_under or 0
    try:
        total = controller.summary(text) if plugin.options.cov_report or limit else 0
    except coverage.CoverageException as error:
        channel.send("warning", text=f"pytest-cov could not make its report: {error}")
        total = 0
    if text.getvalue():
        channel.send("summary", text=text.getvalue())
    should_fail = importlib.import_module("coverage.results").should_fail_under
    if should_fail(total, limit, plugin.options.cov_precision):
        measured = ", ".join(plugin.options.cov_source or [group.working_folder])
        whose = "" if is_alone else f" of {measured}"
        message = f"the coverage{whose} is {total:.2f}%, and must be at least {limit}%"
        channel.send("result", name="", began=False, outcome="failed", message=message)
