"""Judges a bundle's run, by the run in place and by the events that the program recorded."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Iterator

from events import Visit
from programs import Program
from runs import Run
from trees import NAME

_ENDINGS = {"crashed", "exited", "timed_out"}
_BLAME = {"failed", "not_started", *_ENDINGS}


class Fault(Enum):
    FALSE_GREEN = "the bundle exits 0, and the run in place does not"
    BLAMED = "a case that passes in place is blamed"
    RAN_TWICE = "a case ran twice"
    LEFT_OUT = "a case that runs in place never ran"
    MISLAID = "a crash, an exit or a hang is laid to another case"
    EXCUSED = "a case that went wrong is reported as passed"
    FALSE_RED = "green in place and red in the bundle, with no fair cause"
    NO_VERDICT = "the pack or the run ended without a verdict"


@dataclass(frozen=True)
class Judgement:
    faults: list[tuple[Fault, str]]  # Each with its detail
    green_in_place: bool = False
    cases_passed_in_place: int = 0
    fair_cause: str | None = None  # Why a run is green in place and yet red in the bundle


def _own_visits(run: Run, case: str) -> list[Visit]:
    """A child that returns into the framework repeats cases, which is not the runner's doing."""
    return [visit for visit in run.visits if visit.name == case and not visit.in_child]


def _ran_cleanly(run: Run, case: str) -> bool:
    """Whether the case reached its end with no failed assertion, in a forked child too."""
    visits = [visit for visit in run.visits if visit.name == case]
    return bool(_own_visits(run, case)) and all(visit.is_clean for visit in visits)


def _ctest_accepted(in_place: Run, name: str) -> bool:
    return in_place.outcomes.get(name, in_place.outcomes.get(NAME)) in ("passed", "skipped")


def _passes_in_place(program: Program, in_place: Run, case: str) -> bool:
    accepted = program.layout == "folder" or _ctest_accepted(in_place, case)
    return accepted and _ran_cleanly(in_place, case)


def _judge_case(
    program: Program, in_place: Run, bundle: Run, case: str
) -> Iterator[tuple[Fault, str]]:
    outcome = bundle.outcomes.get(case)
    visits = _own_visits(bundle, case)
    reported = f"{case} is reported as {outcome}"
    if len(visits) > 1:
        yield Fault.RAN_TWICE, f"{case} ran {len(visits)} times"
    if not visits and _own_visits(in_place, case):
        yield Fault.LEFT_OUT, reported
    if outcome in _BLAME and _passes_in_place(program, in_place, case):
        yield Fault.BLAMED, reported
    if program.layout == "discovered":  # The case answers for its whole process, as under ctest.
        if outcome == "passed" and not _ctest_accepted(in_place, case):
            yield Fault.EXCUSED, reported
        return
    if outcome in _ENDINGS and all(not v.ended_process and not v.was_cut_short for v in visits):
        yield Fault.MISLAID, reported
    any_visits = visits or [visit for visit in bundle.visits if visit.name == case]
    if outcome == "passed" and not any(visit.is_clean for visit in any_visits):
        yield Fault.EXCUSED, reported


def _hides_its_end(program: Program) -> bool:
    """Whether Catch2 or doctest can write neither kpack's report nor its own summary."""
    actions = {action for line in program.lines.values() for action in line}
    is_mute = bool(actions & {"mute", "mute-cout", "log-to-file", "close-stdout", "close-all"})
    is_deaf = "@no-arguments" in program.lines and "gtest" not in program.framework
    return "@own-output" in program.lines or (is_deaf and is_mute)


def _fair_cause(program: Program, in_place: Run, bundle: Run) -> str | None:
    """Returns what a run that exited 0 in place was hiding, if it hid anything."""
    own = [visit for visit in in_place.visits if not visit.in_child]
    cases = [visit for visit in own if visit.is_case]
    nothing_passed = all(visit.skipped for visit in cases) or (
        set(in_place.outcomes.values()) == {"skipped"}
    )
    causes = {
        "a case exits early with 0": any(visit.exited_with_0 for visit in cases),
        "a set-up or tear-down exits with 0": any(
            visit.exited_with_0 and not visit.is_case and visit.name != "@at-exit" for visit in own
        ),
        "every case skips, so the bundle exits 5": nothing_passed and bundle.status == 5,
        "the exit code or ctest hides a failure": any(
            not (visit.is_clean or visit.exited_with_0) for visit in own
        ),
        "a forked child fails in the framework": any(
            visit.in_child and visit.failed for visit in in_place.visits
        ),
        "no report and no summary can be seen, as after an early exit": _hides_its_end(program),
    }
    return next((cause for cause, applies in causes.items() if applies), None)


def judge(program: Program, in_place: Run, bundle: Run) -> Judgement:
    faults = [f for case in program.cases for f in _judge_case(program, in_place, bundle, case)]
    statuses = f"the exit code is {in_place.status} in place, and {bundle.status} in the bundle"
    fair_cause = None
    if bundle.status not in (0, 1, 5) or not bundle.outcomes:
        faults.append((Fault.NO_VERDICT, statuses))
    elif in_place.status != 0 and bundle.status == 0:
        faults.append((Fault.FALSE_GREEN, statuses))
    elif in_place.status == 0 and bundle.status != 0:
        fair_cause = _fair_cause(program, in_place, bundle)
        if not fair_cause:
            faults.append((Fault.FALSE_RED, statuses))
    passed = sum(_passes_in_place(program, in_place, case) for case in program.cases)
    return Judgement(faults, in_place.status == 0, passed, fair_cause)
