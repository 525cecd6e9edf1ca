"""Takes one project and its twin through packing, the three hosts and the run in place."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from commands import SetupError
from dimensions import Recipe
from hosts import HOSTS, Bench, pack, run_bundle, run_in_place, snapshot
from oracle import Judgement, judge_refusal, judge_run, judge_tree
from project import Project, plan, write


@dataclass(frozen=True)
class Finding:
    twin: str  # "good" or "bad"
    host: str
    judgement: Judgement


def try_recipe(recipe: Recipe, bench: Bench, world: Path, twins: list[str]) -> list[Finding]:
    project = plan(recipe, world)
    (bench.folder / "gpu-tests").unlink(missing_ok=True)
    return [finding for twin in twins for finding in _try_twin(project, bench, twin)]


def _try_twin(project: Project, bench: Bench, twin: str) -> list[Finding]:
    is_bad = twin == "bad"
    write(project, is_bad)
    in_place = run_in_place(project)
    if in_place != ("failed" if is_bad else "passed"):
        raise SetupError(f"in place, the {twin} twin's outcome is: {in_place}")
    if project.recipe.effect != "none":
        write(project, is_bad)

    packing = pack(project, bench)
    if packing.status:
        return [Finding(twin, host, judge_refusal(project, packing)) for host in HOSTS]

    findings = []
    before = snapshot(project.layout)
    for host in HOSTS:
        run = run_bundle(project, bench, host)
        findings.append(Finding(twin, host, judge_run(project, in_place, run)))
    # Only the run on this machine can see the world.
    change = judge_tree(project, before, snapshot(project.layout))
    return [*findings, Finding(twin, HOSTS[0], change)] if change else findings
