"""Reads the events that a scripted program records, to learn what each case really did."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

_FAILURES = {"fail", "fail-softly", "throw"}
_EXITS_WITH_0 = {"exit0", "exit0-cleanly"}
_ENDINGS = {"crash", "abort", "kill", "hang", "exit1", "exit23", "exit77", *_EXITS_WITH_0}


@dataclass
class Visit:
    """One process's way through one case or hook."""

    pid: int
    in_child: bool
    name: str
    events: list[str]

    @property
    def is_case(self) -> bool:
        return not self.name.startswith("@")

    @property
    def failed(self) -> bool:
        return not _FAILURES.isdisjoint(self.events)

    @property
    def skipped(self) -> bool:
        return "skip" in self.events

    @property
    def ended_process(self) -> bool:
        return self.events[-1] in _ENDINGS

    @property
    def exited_with_0(self) -> bool:
        return self.events[-1] in _EXITS_WITH_0

    @property
    def hung(self) -> bool:
        return self.events[-1] == "hang"

    @property
    def was_cut_short(self) -> bool:
        """Whether something other than the script ended the visit. Catch2 fails by throwing."""
        return self.events[-1] not in {"end", "skip", *_FAILURES, *_ENDINGS}

    @property
    def is_clean(self) -> bool:
        return not (self.failed or self.ended_process or self.was_cut_short)


def read_visits(path: Path) -> list[Visit]:
    visits: list[Visit] = []
    latest: dict[str, Visit] = {}
    for line in path.read_text().split("\n")[:-1]:  # The last line may be half written.
        pid, role, name, event = line.split()
        if event == "begin" or pid not in latest or latest[pid].name != name:
            latest[pid] = Visit(int(pid), role == "child", name, [])
            visits.append(latest[pid])
        latest[pid].events.append(event)
    return visits
