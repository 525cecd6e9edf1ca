"""Judges a packed run against the run in place. Every function here is pure."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass
from pathlib import Path

from commands import Ended
from hosts import Run
from project import Project


class Verdict(enum.Enum):
    SAME = "same"
    LOUD = "loud"  # It differs, and kpack names a fair cause.
    FALSE_GREEN = "false green"  # It fails in place, and not in the bundle.
    SILENT = "silent difference"  # Any other difference whose cause is not named.
    FALSE_ALARM = "false alarm"  # kpack blames a file that it should have packed.
    CHANGED_TREE = "changed tree"  # Counted beside the run's other verdict.

    @property
    def is_fault(self) -> bool:
        return self not in (Verdict.SAME, Verdict.LOUD)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    cause: str = ""  # For a loud failure: the same words for all of its sort.
    evidence: str = ""


def must_come(project: Project) -> bool:
    """Whether the rules of docs/packing.md promise the input to the test."""
    recipe = project.recipe
    if recipe.place == "data":
        return True
    if recipe.kind == "credential" or recipe.place in ("cmakefiles", "venv", "beside", "outside"):
        return False
    if recipe.place in ("ignored-file", "ignored-folder", "link-to-ignored"):
        return recipe.form == "folder" or _is_referred_to(project)
    if recipe.place == "build" and recipe.kind in ("program", "library"):
        return _is_referred_to(project)
    return (recipe.place, recipe.kind) != ("build", "object")


def _is_referred_to(project: Project) -> bool:
    """Whether the input's name stands whole in the test's command, variables, program or script."""
    if project.recipe.lookup == "listing" or project.recipe.channel in ("split", "list"):
        return False
    words = [*project.command, *project.variables.values()]
    texts = [*project.executables.values(), *(word.encode() for word in words)]
    return any(project.layout.reached.name.encode() in text for text in texts)


def judge_refusal(project: Project, packing: Ended) -> Judgement:
    """Judges a pack that failed."""
    error = packing.output[max(packing.output.find("error:"), 0) :]
    layout = project.layout
    named = layout.reached.parent if project.recipe.lookup == "listing" else layout.reached
    if packing.status == 1 and (_names(error, named.name) or _names(error, layout.real.name)):
        return _loud_for_input(project, "the pack was refused", error)
    return Judgement(Verdict.SILENT, evidence=f"the pack exited with {packing.status}: {error}")


def judge_run(project: Project, in_place: str, run: Run) -> Judgement:
    status, output = run.ended.status, run.ended.output
    if status == 3:
        for program in run.lacking:
            if _names(output, program):
                return Judgement(Verdict.LOUD, f"the host lacks {program}", output)
    if len(run.results) != 1:
        verdict = Verdict.FALSE_GREEN if status == 0 and in_place == "failed" else Verdict.SILENT
        return Judgement(verdict, evidence=f"exit {status}, {len(run.results)} results: {output}")

    outcome, message = run.results[0]
    evidence = f"{in_place} in place; packed, {outcome} with exit {status}: {message}"
    is_red = outcome not in ("passed", "skipped") and status == 1
    if is_red and "left out" in message and _names_input(project, message):
        return _loud_for_input(project, "left out", evidence)
    if (outcome, status) == (in_place, int(in_place == "failed")):
        return Judgement(Verdict.SAME, evidence=evidence)
    is_green = outcome in ("passed", "skipped") or status == 0
    verdict = Verdict.FALSE_GREEN if is_green and in_place == "failed" else Verdict.SILENT
    return Judgement(verdict, evidence=evidence)


def judge_tree(
    project: Project, before: dict[str, tuple[int, ...]], after: dict[str, tuple[int, ...]]
) -> Judgement | None:
    """Judges the world after a run. A test may change what is no part of the project."""
    changed = sorted({Path(path) for path, _ in before.items() ^ after.items()})
    if project.recipe.place == "outside":
        changed = [path for path in changed if project.layout.place not in path.parents]
    if not changed:
        return None
    names = (str(path.relative_to(project.layout.world)) for path in changed)
    return Judgement(Verdict.CHANGED_TREE, evidence="the run changed " + ", ".join(names))


def _loud_for_input(project: Project, how: str, evidence: str) -> Judgement:
    if must_come(project):
        return Judgement(Verdict.FALSE_ALARM, evidence=evidence)
    recipe = project.recipe
    is_for_kind = recipe.kind == "credential" or recipe.place == "build"
    what = f"kind {recipe.kind}" if is_for_kind else f"place {recipe.place}"
    return Judgement(Verdict.LOUD, f"{how}: {what}", evidence)


def _names_input(project: Project, message: str) -> bool:
    """Whether the message names the input, or a folder above it within the world."""
    layout = project.layout
    paths = (path.relative_to(layout.world) for path in (layout.reached, layout.real))
    # The trees' own names are ordinary words, which a message about another file may well hold.
    names = {name for path in paths for name in path.parts} - {"project", "tests", "build"}
    return any(_names(message, name) for name in names)


def _names(text: str, name: str) -> bool:
    """Whether the name stands in the text, alone or as the last part of a path."""
    pattern = rf"""(^|[\s/'"(]){re.escape(name)}/?($|[\s,:;'")]|\.(\s|$))"""
    return re.search(pattern, text) is not None
