"""Makes a recipe's project on disk: one test, the one input that it judges, and their setting."""

from __future__ import annotations

import functools
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from commands import must_run
from dimensions import Recipe
from layout import Layout, lay_out, text_for_test
from programs import compile_test, make_input
from scripted import python_test, shell_test

_CMAKE_LISTS = b"""cmake_minimum_required(VERSION 3.20)
project(generated LANGUAGES NONE)
enable_testing()
"""


@dataclass(frozen=True)
class Project:
    recipe: Recipe
    layout: Layout
    executables: dict[Path, bytes]
    command: list[str]
    variables: dict[str, str]

    def pack_flags(self) -> list[str]:
        flags = ["--tests", str(self.layout.build or self.layout.tests)]
        if self.recipe.place == "data":
            flags += ["--data", str(self.layout.place)]
        if not self.layout.build:
            flags += [f"--env={name}={value}" for name, value in self.variables.items()]
        return flags


def plan(recipe: Recipe, world: Path) -> Project:
    """Returns what the twins share. Call it before `write`, as it may configure in the world."""
    layout = lay_out(recipe, world)
    if layout.build:
        _configured_tree(world, layout.source, layout.build)
    text = text_for_test(recipe, layout)
    arguments = [text] if recipe.channel == "argument" else []
    variables = {"INPUT": text} if recipe.channel == "variable" else {}
    if recipe.shell == "inline":
        command = ["sh", "-c", shell_test(recipe, text), "sh", *arguments]
        return Project(recipe, layout, {}, command, variables)

    if recipe.reader == "python":
        test = python_test(recipe, text).encode()
    elif recipe.shell == "none":
        test = compile_test(recipe, layout)
    else:
        interpreter = "/bin/sh" if recipe.shell == "sh" else "/usr/bin/env bash"
        test = f"#!{interpreter}\n{shell_test(recipe, text)}".encode()
    executables = {layout.test: test}
    command = [str(layout.test), *arguments]
    if arguments and not layout.build:
        starter = layout.tests / "check_test"
        line = f'exec "${{0%/*}}/{layout.test.name}" {shlex.quote(text)}'
        executables[starter] = f"#!/bin/sh\n{line}\n".encode()
        command = [str(starter)]
    return Project(recipe, layout, executables, command, variables)


def write(project: Project, is_bad: bool) -> None:
    """Replaces the world with the project, or with its twin whose input is bad."""
    recipe, layout = project.recipe, project.layout
    shutil.rmtree(layout.world, ignore_errors=True)
    mode = {"program": 0o755, "library": 0o755, "credential": 0o600}.get(recipe.kind, 0o644)
    _write_file(layout.real, make_input(recipe.kind, is_bad), mode)
    if layout.link:
        link, target = layout.link
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target if recipe.salt % 3 == 0 else os.path.relpath(target, link.parent))
    for path, content in _setting(project).items():
        _write_file(path, content, 0o644)
    for path, content in project.executables.items():
        _write_file(path, content, 0o755)
    if recipe.repository == "git":
        _commit(project)


def _write_file(path: Path, content: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)


def _setting(project: Project) -> dict[Path, bytes]:
    """Returns every file but the test and its input."""
    recipe, layout = project.recipe, project.layout
    files = {layout.tests / "README": b"The tests.\n", layout.source / "README": b"A project.\n"}
    if recipe.lookup == "listing":  # The folder is not empty, even if its input is lost.
        files[layout.reached.parent / "README"] = b"The inputs.\n"
    if recipe.channel == "list":
        files[layout.start / "inputs.list"] = f"{text_for_test(recipe, layout)}\n".encode()
    if recipe.place == "venv":
        files[layout.place / "pyvenv.cfg"] = b"home = /usr/bin\n"
    if recipe.repository == "git":
        files[layout.source / ".gitignore"] = _ignore_file(recipe, layout).encode()
    if layout.build:
        files.update(_configured_tree(layout.world, layout.source, layout.build))
        files[layout.build / "CTestTestfile.cmake"] += _ctest_entry(project).encode()
    return files


def _ignore_file(recipe: Recipe, layout: Layout) -> str:
    ignored = [layout.source / "build"]
    if recipe.place == "ignored-file":
        ignored.append(layout.real)
    elif recipe.place in ("ignored-folder", "link-to-ignored"):
        ignored.append(layout.place)
    patterns = (re.sub(r"([][*?])", r"\\\1", str(p.relative_to(layout.source))) for p in ignored)
    return "".join(f"/{pattern}\n" for pattern in patterns)


@functools.lru_cache(maxsize=None)
def _configured_tree(world: Path, source: Path, build: Path) -> dict[Path, bytes]:
    """Runs CMake once for each pair of folders, and returns the files of a project with no test."""
    shutil.rmtree(world, ignore_errors=True)
    _write_file(source / "CMakeLists.txt", _CMAKE_LISTS, 0o644)
    must_run(["cmake", "-G", "Ninja", "-S", source, "-B", build], world)
    return {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}


def _ctest_entry(project: Project) -> str:
    """Returns the lines that CMake would write for the test."""
    properties = ["SKIP_RETURN_CODE", "77", "WORKING_DIRECTORY", str(project.layout.start)]
    for name, value in project.variables.items():
        properties += ["ENVIRONMENT", f"{name}={value}"]

    def quoted(words: list[str]) -> str:
        return " ".join(f"[==[{word}]==]" for word in words)

    return (
        f"add_test(check_test {quoted(project.command)})\n"
        f"set_tests_properties(check_test PROPERTIES {quoted(properties)})\n"
    )


def _commit(project: Project) -> None:
    """Commits all that git does not ignore, apart from credentials and what tools make."""
    recipe, layout = project.recipe, project.layout
    untracked = [layout.real] if recipe.kind == "credential" else []
    if recipe.place in ("venv", "cmakefiles"):
        untracked.append(layout.place)
    exclusions = [
        f":(exclude,literal){path.relative_to(layout.source)}"
        for path in untracked
        if layout.source in path.parents
        and layout.source / "build" not in path.parents
        and "ignored" not in recipe.place  # git refuses to hear of an ignored path.
    ]
    settings = ["user.name=kpack", "user.email=kpack@example.invalid", "maintenance.auto=false"]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    must_run([*git, "init", "-q", "--template="], layout.source)
    must_run([*git, "add", "--", ".", *exclusions], layout.source)
    must_run([*git, "commit", "-qm", "Add the project"], layout.source)
