"""Compares one project in place and packed, and makes its row of the table."""

from __future__ import annotations

import random
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

import bundle
import opencl
from bundle import HOSTS
from corruption import corrupt, data_files
from oracle import InPlace
from project import ParityError, Project, Result, Results

COLUMNS = (
    "Project",
    "Version",
    "From",
    "GPU",
    "In place: passed / failed / skipped",
    *(f"Differ on {host}" for host in HOSTS),
    "False alarms",
    "Corrupted files: tried / noticed in place / noticed packed",
    "Bundle",
)


@dataclass
class Row:
    project: Project
    size: int = 0
    in_place: Results = field(default_factory=dict)
    # For each host, the cases that differed in any run, with good data or bad.
    differing: dict[str, set[str]] = field(default_factory=lambda: {host: set() for host in HOSTS})
    false_alarms: set[str] = field(default_factory=set)
    tried: int = 0
    noticed_in_place: int = 0
    noticed_packed: int = 0  # On every host

    def is_faithful(self) -> bool:
        return not self.false_alarms and not any(self.differing.values())

    def cells(self) -> list[str]:
        project = self.project
        tally = Counter(result.outcome for result in self.in_place.values())
        return [
            project.name + (f" ({project.part})" if project.part else ""),
            project.version,
            project.origin,
            project.gpu or "no",
            f"{tally['passed']} / {tally['failed']} / {tally['skipped']}",
            *(str(len(self.differing[host])) for host in HOSTS),
            str(len(self.false_alarms)),
            f"{self.tried} / {self.noticed_in_place} / {self.noticed_packed}",
            f"{self.size / 1e6:.1f} MB",
        ]


def compare(project: Project, scratch: Path, sample: int, seed: int) -> Row:
    """Corrupts files until the tests in place have noticed `sample`, or twice as many are tried.

    A large bundle takes minutes to pack, so it gets one try.
    """
    if project.gpu == "OpenCL":
        opencl.make_driver()
    row = Row(project)
    row.size, row.in_place, packed = _run_both_ways(row, scratch)
    if not any(result.outcome == "passed" for result in row.in_place.values()):
        raise ParityError("no case passes in place, so a comparison would show little")
    if sample == 0:
        return row

    tries = 1 if row.size > bundle.LARGE else 2 * sample
    files = data_files(project, scratch)
    say(f"  the tests read {len(files)} data files")
    chance = random.Random(seed)
    for path in chance.sample(files, min(tries, len(files))):
        say(f"  corrupting {path}")
        _, in_place, now = _run_both_ways(row, scratch, corrupt(path, scratch, chance))
        row.tried += 1
        row.noticed_in_place += bool(_differences(row.in_place, in_place))
        row.noticed_packed += all(_differences(packed[host], now[host]) for host in HOSTS)
        if row.noticed_in_place == sample:
            break

    # This also replaces what the tests have made from corrupt data.
    if row.tried and _differences(row.in_place, InPlace(project, scratch).run()):
        raise ParityError("in place, the results are not what they were before the corruptions")
    return row


def _run_both_ways(
    row: Row, scratch: Path, wrapper: Sequence[str] = ()
) -> tuple[int, Results, dict[str, Results]]:
    """Notes the differences in `row`. Returns the bundle's size, and both sides' results."""
    # Packing comes first, so that both sides start from the same files.
    size = bundle.pack(row.project, scratch, wrapper)
    started = time.monotonic()
    in_place = InPlace(row.project, scratch, wrapper).run()
    if not wrapper:
        say(f"  {len(in_place)} cases in place, in {time.monotonic() - started:.0f} s")
    packed = {host: bundle.run(row.project, scratch, host) for host in HOSTS}
    for host, results in packed.items():
        alarms = {case for case, result in results.items() if "left out" in result.message}
        differing = _differences(in_place, results)
        news = sorted((differing - row.differing[host]) | (alarms - row.false_alarms))
        for case in news[:5]:
            here, there = (side.get(case, Result("missing")) for side in (in_place, results))
            reason = f": {there.message.splitlines()[0]}" if there.message else ""
            say(f"  {case}: {here.outcome} in place, {there.outcome} on {host}{reason}")
        if len(news) > 5:
            say(f"  and {len(news) - 5} more on {host}")
        row.differing[host] |= differing
        row.false_alarms |= alarms
    return size, in_place, packed


def _differences(one: Results, other: Results) -> set[str]:
    """Returns the cases that have another outcome on one side, or are missing there."""
    pairs = [{(case, result.outcome) for case, result in side.items()} for side in (one, other)]
    return {case for case, _ in pairs[0] ^ pairs[1]}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
