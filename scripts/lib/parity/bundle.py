"""Packs a project, and runs the bundle on the stand-in hosts."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Sequence

import opencl
from project import HERE, TIMEOUT, ParityError, Project, Result, Results

HOSTS = ("glibc-2.17", "glibc-2.41")
ON_HOST = HERE.parents[2] / "tests/support/lab/on-host"

# The bytes above which a bundle unpacks on disk, once for all hosts. Their homes are in memory.
LARGE = 10**9


def pack(project: Project, scratch: Path, wrapper: Sequence[str] = ()) -> int:
    """Writes `scratch`/gpu-tests, and returns its size. `wrapper` goes before kpack."""
    folder, tests, bundle = scratch, str(project.tests), scratch / "gpu-tests"
    if project.is_pytest():
        folder = project.folder()
        tests = os.path.relpath(tests, folder)
    command = [*wrapper, "env", f"PATH={project.search_path()}"]
    command += ["kpack", "bundle", "--tests", tests, "-o", str(bundle)]
    command += [word for tool in project.tools for word in ("--tool", tool)]
    if project.sysroot:
        command += ["--sysroot", str(project.sysroot)]
    code, output = _capture(command, folder)
    (scratch / "pack.log").write_text(output)
    if code != 0:
        raise ParityError(f"kpack could not pack it:\n{output}")
    return bundle.stat().st_size


def run(project: Project, scratch: Path, host: str) -> Results:
    report = scratch / f"{host}.json"
    report.unlink(missing_ok=True)
    options = [word for variable in project.variables.items() for word in ("--setenv", *variable)]
    if project.gpu == "OpenCL":
        options += opencl.on_host(scratch, host)
    if (scratch / "gpu-tests").stat().st_size > LARGE:
        options += ["--setenv", "KPACK_CACHE_DIR", "/w/cache"]
    flags = ["-q", "--allow-no-gpu", "--timeout", str(TIMEOUT), "--json", report.name]
    code, output = _capture([str(ON_HOST), host, *options, "--", "./gpu-tests", *flags], scratch)
    if not report.exists():
        # A bundle that refuses a host loses every case, and the other host may still be compared.
        return {"(the bundle)": Result("failed", f"exit code {code}, and no report: {output}")}

    results: Results = {}
    tests = json.loads(report.read_text())["tests"]
    start = _start_of_ids(project, [test["id"] for test in tests])
    for test in tests:
        outcome = test["outcome"] if test["outcome"] in ("passed", "skipped") else "failed"
        results[test["id"][len(start) :] or "(the suite)"] = Result(outcome, test["message"] or "")
    if (code == 1) != any(result.outcome == "failed" for result in results.values()):
        results["(the bundle)"] = Result("failed", f"exit code {code} contradicts the report")
    return results


def _start_of_ids(project: Project, ids: list[str]) -> str:
    """Returns the path from KPACK_ROOT, where ids start, down to a pytest suite's folder."""
    if not project.is_pytest():
        return ""
    starts = (f"{project.tests.relative_to(root)}/" for root in reversed(project.tests.parents))
    # A suite that fails as a whole has the folder itself as its id.
    return next((start for start in starts if all(f"{id}/".startswith(start) for id in ids)), "")


def _capture(command: Sequence[str], folder: Path) -> tuple[int, str]:
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return done.returncode, done.stdout.decode(errors="replace").strip()
