"""Applies pytest's --max-warnings to a whole suite, however many processes run its cases."""

from __future__ import annotations

import glob
import json
import os
import tempfile
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest
    from kpack_channel import Channel


class Counting:
    """A pytest plugin. `folder` is the one that all processes of the run share."""

    def __init__(self, channel: Channel, folder: str) -> None:
        self._channel = channel
        self._folder = folder

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        reporter = config.pluginmanager.get_plugin("terminalreporter")
        if reporter is None or not hasattr(reporter, "_get_max_warnings"):
            return
        limit = reporter._get_max_warnings()
        shown = [f"{each.nodeid} {each.message}" for each in reporter.stats.get("warnings", [])]
        # Above the limit, pytest has failed this process already.
        if limit is None or not 0 < len(shown) <= limit:
            return
        os.makedirs(self._folder, exist_ok=True)
        descriptor, _ = tempfile.mkstemp(prefix="warnings-", dir=self._folder)
        with open(descriptor, "w") as file:
            json.dump([" ".join(config.args), limit, shown], file)
        self._channel.send("wants-sum-up")


def sum_up(channel: Channel, folder: str) -> None:
    by_suite: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for path in glob.glob(glob.escape(folder) + "/warnings-*"):
        with open(path) as file:
            suite, limit, shown = json.load(file)
        # What several processes give, as on importing a file, counts once.
        by_suite[suite, limit] |= Counter(shown)
    for (_, limit), counts in sorted(by_suite.items()):
        if sum(counts.values()) > limit:
            message = (
                f"the tests gave {sum(counts.values())} warnings, and may give at most {limit}"
            )
            channel.send("result", name="", began=False, outcome="failed", message=message)
