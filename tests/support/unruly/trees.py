"""Lays a program out as a folder of tests, or as a CMake build tree.

Nothing is compiled. A CMake project "links" its program by copying the fixture, and then runs the
framework's own discovery. Each tree is configured once, and is used for many programs.
"""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from programs import Program

NAME = "unruly_test"

_PROJECT = """cmake_minimum_required(VERSION 3.20)
project(unruly NONE)
enable_testing()
set(CMAKE_C_LINK_EXECUTABLE "cp -p \\"${{FIXTURE}}\\" <TARGET>")
add_executable({name} CMakeLists.txt)
set_target_properties({name} PROPERTIES LINKER_LANGUAGE C)
{tests}
"""
_GOOGLETEST = f"include(GoogleTest)\ngtest_discover_tests({NAME} DISCOVERY_TIMEOUT 120)"
_CATCH2 = (
    'include("${{PACKAGES}}/catch2-{}/lib/cmake/Catch2/Catch.cmake")\ncatch_discover_tests({})'
)
_DISCOVERY = {
    "gtest": _GOOGLETEST,
    "old-gtest": _GOOGLETEST,
    "catch2-v2": _CATCH2.format("2.13.8", NAME),
    "catch2-v3": _CATCH2.format("3.6.0", NAME),
    "doctest": "find_package(doctest REQUIRED)\ninclude(${doctest_DIR}/doctest.cmake)\n"
    f"doctest_discover_tests({NAME})",
}


class SetupError(Exception):
    """The generator could not do its own work, which says nothing about kpack."""


def _must_run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode:
        raise SetupError(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")


def _configure(top: Path, program: Program, fixture: Path, packages: Path) -> None:
    tests = f"add_test(NAME {NAME} COMMAND {NAME})"
    if program.layout == "discovered":
        tests = _DISCOVERY[program.framework]
    source = top / "source"
    source.mkdir()
    (source / "CMakeLists.txt").write_text(_PROJECT.format(name=NAME, tests=tests))
    variables = [f"-DFIXTURE={fixture}", f"-DPACKAGES={packages}"]
    _must_run("cmake", "-S", source, "-B", top / "tests", "-G", "Ninja", *variables)


def lay_out(top: Path, program: Program, fixture: Path, packages: Path) -> Path:
    """Returns the folder to pack. `top` is new, or held a program of this framework and layout."""
    tests, configured = top / "tests", top.with_name("configured")
    shutil.rmtree(top, ignore_errors=True)
    if configured.exists():
        shutil.copytree(configured, top)
    else:
        tests.mkdir(parents=True)
        if program.layout != "folder":
            _configure(top, program, fixture, packages)
            shutil.copytree(top, configured)
    (tests / f"{NAME}.cases").write_text(program.script)
    if program.layout == "folder":
        shutil.copy2(fixture, tests / NAME)
    else:
        _must_run("ninja", "-C", tests)
    return tests
