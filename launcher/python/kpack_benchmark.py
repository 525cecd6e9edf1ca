"""Takes the figures of pytest-benchmark, and keeps that plugin measuring under the bundle's -j."""

from __future__ import annotations

import math
import os
import sys
from typing import Any

WORKER_VARIABLE = "PYTEST_XDIST_WORKER"


def is_benchmark(item: Any) -> bool:
    return "benchmark" in getattr(item, "fixturenames", ())


def keep_measuring() -> None:
    """Hides xdist's variable from pytest-benchmark, which would turn itself off on seeing it.

    The runner gives a benchmark its GPU to itself, which xdist does not.
    """
    session = getattr(sys.modules.get("pytest_benchmark.session"), "BenchmarkSession", None)
    if session is None:
        return
    original = session.__init__

    def start(*arguments: Any, **options: Any) -> None:
        worker = os.environ.pop(WORKER_VARIABLE, None)
        try:
            original(*arguments, **options)
        finally:
            if worker is not None:
                os.environ[WORKER_VARIABLE] = worker

    session.__init__ = start


def figures_of(item: Any) -> list[dict[str, Any]]:
    """Returns what `item` has measured. A project may have its own fixture named `benchmark`."""
    fixture = (getattr(item, "funcargs", None) or {}).get("benchmark")
    if not type(fixture).__module__.startswith("pytest_benchmark"):
        return []
    stats = getattr(getattr(fixture, "stats", None), "stats", None)
    if stats is None or not stats.data:
        return []
    rows = [("time", "s", stats.median, stats.stddev, stats.rounds, stats.iqr)]
    extra = getattr(fixture, "extra_info", None)
    for name, value in extra.items() if isinstance(extra, dict) else ():
        if isinstance(value, (int, float)) and not isinstance(value, bool) and name != "time":
            rows.append((str(name), "", value, 0, 1, 0))
    fields = ("name", "unit", "value", "deviation", "samples", "quartile_range")
    return [
        dict(zip(fields, row))
        for row in rows
        if abs(row[2]) <= sys.float_info.max and math.isfinite(row[3])
    ]
