"""Runs a project's tests in place, with no help from kpack.

A CTest tree is judged by ctest, a Meson tree by `meson test`, and an Automake tree by `make check`.
In a folder, pytest's cases are judged by the environment's own pytest, a GoogleTest program case by
case from its own report, and any other test by its exit code.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
from itertools import count
from pathlib import Path
from typing import Iterator, Sequence
from xml.etree import ElementTree

import opencl
from project import HERE, TIMEOUT, ParityError, Project, Result, Results, files_under

MESON_OUTCOMES = {"OK": "passed", "SKIP": "skipped", "EXPECTEDFAIL": "skipped"}


class InPlace:
    def __init__(self, project: Project, scratch: Path, wrapper: Sequence[str] = ()) -> None:
        """`wrapper` goes before each command. The reports are written in `scratch`."""
        self.report = scratch / "in-place-report"
        self.log = scratch / "in-place.log"
        self.scratch = scratch
        self.project = project
        self.prefix = [*wrapper, *_sandbox(project, scratch)]

    def run(self) -> Results:
        top = self.project.automake_top()
        if self.project.is_ctest():
            results = self._run_ctest()
        elif self.project.is_meson():
            results = self._run_meson()
        else:
            results = self._run_make(top) if top else self._run_folder()
        if not results:
            raise ParityError(f"no test ran in place in {self.project.tests}")
        return results

    def _start(self, folder: Path, *command: str, timeout: int | None = None) -> int:
        """Runs the command in the folder, and returns its exit code."""
        self.report.unlink(missing_ok=True)
        return self._resume(folder, *command, timeout=timeout)

    def _resume(self, folder: Path, *command: str, timeout: int | None = None) -> int:
        """Does the same, and leaves the report for the command to add to."""
        inside = Path("/", folder.relative_to(root_of(self.project)))
        words = [*self.prefix, "--chdir", str(inside), "--", *command]
        with self.log.open("w") as log:
            try:
                return subprocess.call(
                    words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout
                )
            except subprocess.TimeoutExpired:
                return 124

    def _run_ctest(self) -> Results:
        flags = ["--timeout", str(TIMEOUT), "--output-junit", str(self.report)]
        self._start(self.project.tests, "ctest", *flags)
        if not self.report.exists():
            raise ParityError(f"ctest wrote no report:\n{self.log.read_text(errors='replace')}")
        cases = ElementTree.parse(self.report).iter("testcase")
        return {case.attrib["name"]: _ctest_result(case) for case in cases}

    def _run_meson(self) -> Results:
        report = self.project.tests / "meson-logs/testlog.json"
        report.unlink(missing_ok=True)
        # With one process, two tests of one name are logged in the order of their declarations.
        self._start(self.project.tests, "meson", "test", "--no-rebuild", "--num-processes", "1")
        if not report.exists():
            raise ParityError(f"meson wrote no report:\n{self.log.read_text(errors='replace')}")
        facts = self.project.tests / "meson-info/intro-projectinfo.json"
        subprojects = {each["name"] for each in json.loads(facts.read_text())["subprojects"]}
        results: Results = {}
        for line in report.read_text(errors="replace").splitlines():
            test = json.loads(line)
            # The name is logged as "PROJECT:SUITE / NAME", or with fewer parts.
            suites, _, name = test["name"].rpartition(" / ")
            project = suites.split(":")[0]
            name = f"{project}:{name}" if project in subprojects else name
            names = (name if number == 1 else f"{name} ({number})" for number in count(1))
            outcome = MESON_OUTCOMES.get(test["result"], "failed")
            results[next(each for each in names if each not in results)] = Result(outcome)
        return results

    def _run_make(self, top: Path) -> Results:
        """Takes the names from make's output, and the outcomes from the .trs files.

        The serial harness writes no such files, so its outcomes come from the output too.
        """
        tests = self.project.tests
        for stale in list(tests.rglob("*.trs")):
            stale.unlink()
        self._start(tests, "env", "-u", "MAKEFLAGS", "LANGUAGE=en", "make", "-kw", "check")
        unnamed = set(tests.rglob("*.trs"))
        results: Results = {}
        folders = [tests]
        for line in self.log.read_text(errors="replace").splitlines():
            moved = re.match(r"g?make\S*: (Entering|Leaving) directory '(.*)'", line)
            ended = re.match(r"(X?PASS|X?FAIL|SKIP|ERROR): (\S+)", line)
            if moved:
                folders = [*folders, Path(moved[2])] if moved[1] == "Entering" else folders[:-1]
            elif ended:
                path = Path(os.path.normpath(folders[-1] / ended[2]))
                reports = (Path(f"{path}.trs"), path.with_suffix(".trs"))
                report = next((each for each in reports if each.exists()), None)
                unnamed -= {report}
                words = _trs_words(report) if report else [ended[1]]
                results[os.path.relpath(path, top)] = _automake_result(words)
        for report in unnamed:
            name = os.path.relpath(report.with_suffix(""), top)
            results[name] = _automake_result(_trs_words(report))
        return results

    def _run_folder(self) -> Results:
        is_pytest = self.project.is_pytest()
        results = self._run_pytest() if is_pytest else {}
        for program in _test_programs(self.project.tests, is_pytest):
            suite = str(program.relative_to(self.project.tests))
            if _is_googletest(program):
                results.update(self._run_googletest(program, suite))
            else:
                code = self._run_program(program)
                results[suite] = Result({0: "passed", 77: "skipped"}.get(code, "failed"))
        return results

    def _run_pytest(self) -> Results:
        """Starts pytest again after each case that ends its process."""
        tests, folder = self.project.tests, self.project.folder()
        # Kernels that an earlier comparison compiled must not stand in for the compiler.
        caches = self.scratch / "caches"
        caches.mkdir(exist_ok=True)
        command = ["env", f"PYTHONPATH={HERE}/plugin", f"XDG_CACHE_HOME={caches}"]
        command += [f"TMPDIR={caches}"]
        command += ["pytest", "-p", "parity_outcomes", "--continue-on-collection-errors"]
        command += [f"--parity-report={self.report}", f"--parity-timeout={TIMEOUT}"]
        self.report.write_text("")
        results: Results = {}
        while True:
            known = len(results)
            self._resume(folder, *command, str(tests.relative_to(folder)))
            lines = [json.loads(line) for line in self.report.read_text().splitlines()]
            for file, rest, outcome in filter(None, lines):
                results[os.path.relpath(file, tests) + rest] = Result(outcome)
            if None in lines:
                return results
            if len(results) == known:
                raise ParityError(f"pytest could not run:\n{self.log.read_text(errors='replace')}")

    def _run_program(self, program: Path, *arguments: str) -> int:
        return self._start(program.parent, f"./{program.name}", *arguments, timeout=TIMEOUT)

    def _run_googletest(self, program: Path, suite: str) -> Results:
        output = f"--gtest_output=json:{self.report}"
        code = self._run_program(program, output)
        if self.report.exists():
            cases = dict(self._googletest_cases(suite))
            if code != 0 and Result("failed") not in cases.values():
                cases[suite] = Result("failed")
            return cases

        # It ended early or ran out of time, and left no report. Each case now runs alone.
        self._run_program(program, output, "--gtest_list_tests")
        if not self.report.exists():
            return {suite: Result("failed")}
        cases = dict(self._googletest_cases(suite))
        for case in cases:
            self._run_program(program, output, f"--gtest_filter={case[len(suite) + 2 :]}")
            alone = dict(self._googletest_cases(suite)) if self.report.exists() else {}
            cases[case] = alone.get(case, Result("failed"))
        return cases

    def _googletest_cases(self, suite: str) -> Iterator[tuple[str, Result]]:
        for fixture in json.loads(self.report.read_text(errors="replace"))["testsuites"]:
            for case in fixture["testsuite"]:
                outcome = "passed" if case.get("result") == "COMPLETED" else "skipped"
                outcome = "failed" if "failures" in case else outcome
                yield f"{suite}::{fixture['name']}.{case['name']}", Result(outcome)


def root_of(project: Project) -> Path:
    """Returns the root in which the tests run: their sysroot if they lie in it, or else ours."""
    if project.sysroot and project.sysroot in project.tests.parents:
        return project.sysroot
    return Path("/")


def _sandbox(project: Project, scratch: Path) -> list[str]:
    """Returns the start of a command that runs in the project's root, as an ordinary user."""
    words = ["bwrap", "--unshare-user", "--unshare-pid", "--die-with-parent"]
    if os.geteuid() == 0:
        words += ["--uid", "1000", "--gid", "1000"]
    root = root_of(project)
    if root == Path("/"):
        words += ["--dev-bind", "/", "/"]
    else:
        for entry in root.iterdir():
            if entry.is_symlink():
                words += ["--symlink", os.readlink(entry), f"/{entry.name}"]
            elif entry.name not in ("dev", "proc", "tmp", "var"):
                words += ["--bind", str(entry), f"/{entry.name}"]
        words += ["--dev", "/dev", "--tmpfs", "/tmp", "--bind", str(scratch), str(scratch)]
    for name, value in {"PATH": project.search_path(), **project.variables}.items():
        words += ["--setenv", name, value]
    if project.gpu == "OpenCL":
        words += opencl.in_place(scratch, project.search_path())
    return [*words, "--proc", "/proc"]


def _ctest_result(case: ElementTree.Element) -> Result:
    """JUnit's `skipped` also holds tests that ctest counts as failed, as when a fixture fails."""
    status = case.attrib["status"]
    asked_to_skip = any(skip.attrib["message"].startswith("SKIP_") for skip in case.iter("skipped"))
    if status == "disabled" or asked_to_skip:
        return Result("skipped")
    return Result("passed" if status == "run" else "failed")


def _trs_words(report: Path) -> list[str]:
    return re.findall(r"^\s*:test-result:\s*([A-Z]+)", report.read_text(errors="replace"), re.M)


def _automake_result(words: list[str]) -> Result:
    """A test that prints TAP has a word for each test point. An expected failure is no pass."""
    if {"FAIL", "XPASS", "ERROR"} & set(words):
        return Result("failed")
    return Result("passed" if "PASS" in words else "skipped")


def _is_googletest(program: Path) -> bool:
    contents = program.read_bytes()
    return contents.startswith(b"\x7fELF") and (b"GTEST_" in contents or b"libgtest" in contents)


def _is_only_for_pytest(program: Path) -> bool:
    """Returns whether it is a test file with no `__main__` block of its own."""
    if program.suffix != ".py":
        return False
    text = program.read_bytes()
    has_own_main = b"__main__" in text or not re.search(rb"def test|import pytest", text)
    return not has_own_main or bool(re.search(rb"(pytest|unittest)\.main", text))


def _test_programs(folder: Path, is_pytest: bool) -> list[Path]:
    """Returns the programs that are tests by the rules of docs/packing.md and docs/python.md."""
    programs = [
        path
        for path in sorted(files_under(folder))
        if path.is_file() and os.access(path, os.X_OK) and ".so" not in path.suffixes
    ]
    named = re.compile(r"^test|_tests?(\.\w+)?$")
    tests = [path for path in programs if named.search(path.name) or _is_googletest(path)]
    if is_pytest:
        return [path for path in tests if not _is_only_for_pytest(path)]
    return tests or programs
