"""Runs a project in place, packs it, and runs its bundle on each host. It judges nothing."""

from __future__ import annotations

import json
import os
import re
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

from commands import Ended, SetupError, run
from layout import Layout
from project import Project

HOSTS = ("this machine", "container", "musl")
_ON_HOST = Path(__file__).resolve().parents[1] / "lab" / "on-host"
_WITHOUT_NAMESPACES = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
_PROGRAMS = (
    "sh",
    "bash",
    "python3",
    "awk",
    "cat",
    "env",
    "find",
    "grep",
    "rm",
    "tr",
    "xargs",
)


@dataclass(frozen=True)
class Bench:
    """What one job works with. Its folder holds the bundle, the reports and kpack's caches."""

    kpack: Path
    dev_cache: Path
    folder: Path

    def clear_caches(self) -> None:
        for cache in self.folder.glob("cache-*"):
            shutil.rmtree(cache, ignore_errors=True)


@dataclass(frozen=True)
class Run:
    ended: Ended
    results: list[tuple[str, str]]  # Each test's outcome and message.
    lacking: list[str]  # The programs that a test may need and the host lacks.


def run_in_place(project: Project) -> str:
    """Returns the outcome in the words of kpack's report."""
    if not project.layout.build:
        status = run(project.command, project.layout.start, project.variables).status
        return {0: "passed", 1: "failed", 77: "skipped"}.get(status, f"exit {status}")
    output = run(["ctest"], project.layout.build).output
    verdict = re.search(r"Test +#1: check_test \.+ *\**(\w+)", output)
    if not verdict:
        raise SetupError(f"ctest gave no verdict: {output}")
    return verdict[1].lower()


def pack(project: Project, bench: Bench) -> Ended:
    command = [str(bench.kpack), "bundle", *project.pack_flags(), "-o", f"{bench.folder}/gpu-tests"]
    return run(command, project.layout.source, {"KPACK_CACHE_DIR": f"{bench.folder}/cache-here"})


def run_bundle(project: Project, bench: Bench, host: str) -> Run:
    report = bench.folder / f"{host.replace(' ', '-')}.json"
    report.unlink(missing_ok=True)
    command = ["./gpu-tests", "--json", report.name]
    if host == "this machine":
        ended, lacking = _run_here(project, bench, command), []
    else:
        name = project.recipe.container if host == "container" else host
        options = ["--setenv", "KPACK_CACHE_DIR", f"/w/cache-{name}", "--"]
        variables = {"KPACK_DEV_CACHE": str(bench.dev_cache)}
        ended = run([str(_ON_HOST), name, *options, *command], bench.folder, variables)
        root = bench.dev_cache / "hosts" / name
        lacking = [program for program in _PROGRAMS if not _has(root, program)]
    tests = json.loads(report.read_bytes())["tests"] if report.exists() else []
    return Run(ended, [(test["outcome"], test["message"]) for test in tests], lacking)


def _has(root: Path, program: str) -> bool:
    return any(os.path.lexists(root / folder / program) for folder in ("bin", "usr/bin"))


def _run_here(project: Project, bench: Bench, command: list[str]) -> Ended:
    variables = {"KPACK_CACHE_DIR": f"{bench.folder}/cache-here"}
    if project.recipe.presence != "moved":
        prefix = _WITHOUT_NAMESPACES if project.recipe.presence == "confined" else []
        return run([*prefix, *command], bench.folder, variables)
    world = project.layout.world
    away = world.with_name("moved-away")
    world.rename(away)
    try:
        return run(command, bench.folder, variables)
    finally:
        shutil.rmtree(world, ignore_errors=True)
        away.rename(world)


def snapshot(layout: Layout) -> dict[str, tuple[int, ...]]:
    """Returns facts of each file in the world, which change if it is written to or replaced."""
    facts: dict[str, tuple[int, ...]] = {}
    for folder, folders, files in os.walk(layout.world):
        for path in (os.path.join(folder, name) for name in folders + files):
            status = os.lstat(path)
            written = (status.st_ino, status.st_size, status.st_mtime_ns)
            is_folder = stat.S_ISDIR(status.st_mode)
            facts[path] = (status.st_mode,) if is_folder else (status.st_mode, *written)
    return facts
