"""Makes pytest-cov report on a whole run, however many processes and suites that takes.

Each process that runs cases only measures, into a folder of its own. One more process then has
pytest-cov combine the parts and write its reports, and applies the limit. That process starts no
pytest session, in which other plugins would replace their reports with empty ones.
"""

from __future__ import annotations

import argparse
import glob
import importlib
import io
import os
import pickle
import shutil
import tempfile
import warnings
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kpack_channel import Channel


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
            os.makedirs(self._folder, exist_ok=True)
            own = tempfile.mkdtemp(dir=self._folder)
            options = {name: value for name, value in given.items() if "cov" in name}
            with open(os.path.join(own, "options"), "wb") as file:
                pickle.dump((os.getcwd(), options), file)
            os.replace(file.name, os.path.join(self._folder, "options"))
            given.update(cov_report={"": None}, cov_fail_under=0, cov_append=False)
            os.environ["COVERAGE_FILE"] = os.path.join(own, "coverage")
            self._channel.send("wants-sum-up")
        yield


def sum_up(channel: Channel, folder: str) -> int:
    with open(os.path.join(folder, "options"), "rb") as file:
        working_folder, options = pickle.load(file)
    os.chdir(working_folder)
    coverage = importlib.import_module("coverage")
    warnings.simplefilter("ignore")  # They would be about this process, which runs no test.
    plugin = importlib.import_module("pytest_cov.plugin").CovPlugin(
        argparse.Namespace(**options), None
    )
    controller = plugin.cov_controller
    # pytest-cov takes these files for those of subprocesses.
    data_file = os.path.abspath(controller.cov.config.data_file)
    os.makedirs(os.path.dirname(data_file), exist_ok=True)
    for number, part in enumerate(glob.glob(glob.escape(folder) + "/*/coverage*")):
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
        message = f"the coverage is {total:.2f}%, and must be at least {limit}%"
        channel.send("result", name="", began=False, outcome="failed", message=message)
    channel.send("end")
    return 0
