"""Combines pytest's reports for a case (set-up, call, subtests and tear-down) into one verdict."""

from __future__ import annotations

from typing import Any

KEPT_AT_EACH_END = 30_000


def excerpt(text: str) -> str:
    left_out = len(text) - 2 * KEPT_AT_EACH_END
    if left_out <= 0:
        return text
    return (
        f"{text[:KEPT_AT_EACH_END]}\n[{left_out} characters left out]\n{text[-KEPT_AT_EACH_END:]}"
    )


def reason_to_skip(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        reason = report.wasxfail.replace("reason: ", "", 1)
        return "expected to fail" + (f": {reason}" if reason else "")
    text = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
    return str(text).replace("Skipped: ", "", 1) or "no reason given"


def cause_of_failure(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = (crash.message if crash else report.longreprtext).strip().splitlines() or [""]
    line = lines[0] if crash else lines[-1]
    if hasattr(report, "context"):
        return f"in the subtest {report.head_line}: {line}"
    stages = {"setup": "in set-up: ", "teardown": "in tear-down: ", "collect": "in collection: "}
    return stages.get(report.when, "") + str(line[1:].lstrip() if line.startswith("E ") else line)


class Verdict:
    def __init__(self) -> None:
        self.ends_shared_fixture = False
        self._is_final = False  # Running the case again alone would not show the failure.
        self._is_expected_failure = False
        self._outcome = ""
        self._messages: list[str] = []
        self._details: list[str] = []
        self._sections: list[tuple[str, str]] = []
        self._seconds = 0.0
        self._place: dict[str, Any] = {}
        self._properties: list[tuple[object, object]] = []

    @property
    def has_failed(self) -> bool:
        return self._outcome == "failed"

    def add(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        if not is_subtest:
            self._seconds += getattr(report, "duration", 0)
            self._sections = report.sections  # A report includes the earlier stages' sections.
            self._properties = getattr(report, "user_properties", [])
            file, line, _ = getattr(report, "location", None) or ("", None, "")
            self._place = {"file": str(file), "line": 0 if line is None else line + 1}
        if report.failed:
            if not self.has_failed:
                self._messages.clear()
            self._outcome = "failed"
            self._is_final |= report.when == "teardown" and self.ends_shared_fixture
            self._messages.append(cause_of_failure(report))
            self._details.append(excerpt(report.longreprtext))
        elif self.has_failed or is_subtest:
            return
        elif report.skipped and self._outcome != "passed":
            self._outcome = "skipped"
            self._messages = [reason_to_skip(report)]
            # With xfail(run=False), the test has not run.
            reason = getattr(report, "wasxfail", None)
            self._is_expected_failure = reason is not None and "[NOTRUN]" not in reason
        elif report.passed and report.when == "call":
            self._outcome = "passed"

    def fields(self) -> dict[str, Any]:
        captured = [f"--- {title}\n{text}" for title, text in self._sections if text]
        return {
            "outcome": self._outcome or "failed",
            "message": excerpt("\n".join(self._messages) if self._outcome else "it was not called"),
            "output": excerpt("\n".join(self._details + captured)) if self.has_failed else "",
            "seconds": self._seconds,
            "final": self._is_final,
            "expected_failure": self._is_expected_failure,
            "properties": [[str(name), excerpt(str(value))] for name, value in self._properties],
            **self._place,
        }
