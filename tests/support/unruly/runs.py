"""Runs a program in place and from its bundle."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from events import Visit, read_visits
from programs import Program
from trees import NAME, SetupError

_PATIENCE = 180  # Seconds, for a whole run
_CTEST_RESULT = re.compile(r"^ *\d+/\d+ Test +#\d+: (\S+) \.*[ *]*(\w+)", re.MULTILINE)


@dataclass
class Run:
    status: int | None  # None if the run had to be stopped
    output: str
    visits: list[Visit]
    # What ctest or kpack said of each test. The key is a case, or NAME for the whole program.
    outcomes: dict[str, str] = field(default_factory=dict)


def _kill_hung(events: Path, killed: set[int]) -> None:
    for visit in read_visits(events):
        if visit.hung and visit.pid not in killed:
            killed.add(visit.pid)
            os.kill(visit.pid, signal.SIGKILL)


def _run(command: list[str | Path], folder: Path, log: Path, ends_hangs: bool = False) -> Run:
    """With `ends_hangs`, a process is killed as soon as it records that it is about to hang."""
    events = log.with_suffix(".events")
    events.write_text("")
    killed: set[int] = set()
    deadline = time.monotonic() + _PATIENCE
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "EVENTS": str(events)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    while (status := process.poll()) is None and time.monotonic() < deadline:
        if ends_hangs:
            _kill_hung(events, killed)
        time.sleep(0.004)
    process.kill()
    process.wait()
    return Run(status, log.read_text(errors="replace"), read_visits(events))


def run_in_place(program: Program, tests: Path, work: Path) -> Run:
    command: list[str | Path] = [tests / NAME] if program.layout == "folder" else ["ctest"]
    run = _run(command, tests, work / "in-place.log", ends_hangs=program.may_hang)
    if run.status is None:
        raise SetupError(f"the run in place did not end:\n{run.output}")
    if program.layout != "folder":
        run.outcomes = {name: word.lower() for name, word in _CTEST_RESULT.findall(run.output)}
        if set(run.outcomes) != set(program.cases if program.layout == "discovered" else [NAME]):
            raise SetupError(f"ctest did not run the expected tests:\n{run.output}")
    return run


def pack(kpack: Path, tests: Path, work: Path) -> Run:
    """The last bundle is left in `work`, so that kpack can reuse its libraries."""
    return _run([kpack, "bundle", "--tests", tests, "--level", "1"], work, work / "pack.log")


def _run_bundle_once(program: Program, work: Path, timeout: int) -> Run:
    report = work / "report.json"
    report.unlink(missing_ok=True)
    shutil.rmtree(work / "kept", ignore_errors=True)
    flags = [*program.flags, "--timeout", str(timeout), "--json", report.name]
    run = _run([work / "gpu-tests", *flags], work, work / "bundle.log")
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):  # The oracle objects.
        for test in json.loads(report.read_text())["tests"]:
            name = test["id"].rpartition("::")[2]
            run.outcomes[name if name in program.cases else NAME] = test["outcome"]
    return run


def _timed_out_early(program: Program, run: Run) -> bool:
    hangs = sum(visit.hung for visit in run.visits)
    timeouts = list(run.outcomes.values()).count("timed_out")
    never_began = not any(visit.is_case or visit.ended_process for visit in run.visits)
    return program.may_hang and (
        timeouts > hangs
        or any(visit.was_cut_short for visit in run.visits)
        or (never_began and run.status != 0)
    )


def run_bundle(program: Program, work: Path) -> Run:
    """A short timeout keeps hangs quick, and grows if it strikes a case that does not hang."""
    for timeout in [1, 4, 16] if program.may_hang else [_PATIENCE // 2]:
        run = _run_bundle_once(program, work, timeout)
        if not _timed_out_early(program, run):
            break
    return run
