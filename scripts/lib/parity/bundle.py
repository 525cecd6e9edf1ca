"""Packs a project, and runs the bundle on the stand-in hosts."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Sequence

import opencl
from project import HERE, TIMEOUT, ParityError, Project, Result, Results

HOSTS = ("glibc-2.17", "glibc-2.41")
ON_HOST = HERE.parents[2] / "tests/support/lab/on-host"


def pack(project: Project, scratch: Path, wrapper: Sequence[str] = ()) -> int:
    """Writes `scratch`/gpu-tests, and returns its size. `wrapper` goes before kpack."""
    command = [*wrapper, "kpack", "bundle", "--tests", str(project.tests), "-o", "gpu-tests"]
    if project.sysroot:
        command += ["--sysroot", str(project.sysroot)]
    code, output = _capture(command, scratch)
    (scratch / "pack.log").write_text(output)
    if code != 0:
        raise ParityError(f"kpack could not pack it:\n{output}")
    return (scratch / "gpu-tests").stat().st_size


def run(project: Project, scratch: Path, host: str) -> Results:
    report = scratch / f"{host}.json"
    report.unlink(missing_ok=True)
    options = [word for variable in project.variables.items() for word in ("--setenv", *variable)]
    if project.gpu == "OpenCL":
        options += opencl.on_host(scratch, host)
    flags = ["-q", "--allow-no-gpu", "--timeout", str(TIMEOUT), "--json", report.name]
    code, output = _capture([str(ON_HOST), host, *options, "--", "./gpu-tests", *flags], scratch)
    if not report.exists():
        # A bundle that refuses a host loses every case, and the other host may still be compared.
        return {"(the bundle)": Result("failed", f"exit code {code}, and no report: {output}")}

    results: Results = {}
    for test in json.loads(report.read_text())["tests"]:
        outcome = test["outcome"] if test["outcome"] in ("passed", "skipped") else "failed"
        results[test["id"]] = Result(outcome, test["message"] or "")
    if (code == 1) != any(result.outcome == "failed" for result in results.values()):
        results["(the bundle)"] = Result("failed", f"exit code {code} contradicts the report")
    return results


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
