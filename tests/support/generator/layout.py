"""Where a recipe's files lie, and how its test spells the path of its input.

Everything is under one folder, the world:

    project/            the source tree, and the repository if there is one
    project/tests/      the plain folder of tests, or a CTest project's scripts
    project/build/      the build tree, or build/ if it lies beside the source tree
    datasets/           what --data names
    elsewhere/          no part of the project
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from dimensions import Recipe

_NAMES = {
    "text": ["expected.txt", "bunny.obj", "kernel.cu", "golden", "table.h", "run.log"],
    "odd-name": [
        "two words.txt",
        "größe-数据.txt",
        "it's $HOME.txt",
        "-rf",
        "a=b:c,d.txt",
        "[x]*.txt",
        "100%s.txt",
        "#draft#",
        ".golden",
        "long-" * 40,
    ],
    "credential": [".env", "id_rsa", "credentials.json", ".netrc"],
    "large": ["weights.bin", "corpus.txt"],
    "object": ["kernel.o"],
    "program": ["worker", "make-input.bin"],
    "library": ["libplugin.so", "libbackend.so.1"],
}


@dataclass(frozen=True)
class Layout:
    world: Path
    source: Path
    tests: Path
    build: Path | None
    start: Path  # The test's working folder.
    test: Path  # Its program or script.
    reached: Path  # The input, as the test reaches it.
    real: Path  # The input, once links are followed.
    link: tuple[Path, Path] | None  # A link on the way, and what it leads to.
    place: Path  # The folder that makes the place what it is, such as the virtual environment.


def lay_out(recipe: Recipe, world: Path) -> Layout:
    source = world / "project"
    tests = source / "tests"
    build = {"ctest": source / "build", "ctest-beside": world / "build"}.get(recipe.form)
    packed = source if build else tests
    place = {
        "tests": tests,
        "source": source,
        "build": build or tests,
        "ignored-file": packed,
        "ignored-folder": packed / "downloads",
        "hidden": packed / ".fixtures",
        "cmakefiles": (build or tests) / "CMakeFiles",
        "venv": packed / (".venv", "py-env")[recipe.salt % 2],
        "data": world / "datasets",
        "link": packed / "store",
        "link-to-ignored": packed / "downloads",
        "link-to-outside": world / "elsewhere",
        "linked-folder": world / "elsewhere",
        "beside": source / "assets",
        "outside": world / "elsewhere",
    }[recipe.place]

    names = _NAMES[recipe.kind]
    name = names[recipe.salt // 2 % len(names)]
    below = Path("samples", name) if recipe.depth == "nested" else Path(name)
    real = place / below
    reached, link = real, None
    if recipe.place == "linked-folder":
        reached, link = packed / "linked" / below, (packed / "linked", place)
    elif recipe.place.startswith("link"):
        reached = packed / below
        link = (reached, real)

    is_program = recipe.reader in ("c", "static")
    suffix = "" if is_program else ".py" if recipe.reader == "python" else ".sh"
    # A plain folder gives its tests no arguments, so there a script starts the reader.
    stem = "reader" if recipe.channel == "argument" and not build else "check_test"
    test = (build if build and is_program else tests) / (stem + suffix)
    start = build if build and recipe.start == "build" else tests
    return Layout(world, source, tests, build, start, test, reached, real, link, place)


def spell(recipe: Recipe, layout: Layout, path: Path) -> str:
    """Returns the path as the recipe spells it. An "own-folder" path lacks that folder."""
    if recipe.spelling == "absolute":
        return str(path)
    if recipe.spelling == "own-folder":
        return os.path.relpath(path, layout.test.parent)
    if recipe.spelling == "absolute-dots":
        return f"{layout.start}/../{os.path.relpath(path, layout.start.parent)}"
    if recipe.spelling == "relative-dots":
        return f"../{os.path.relpath(path, layout.start.parent)}"
    relative = os.path.relpath(path, layout.start)
    return relative if "/" in relative else f"./{relative}"


def text_for_test(recipe: Recipe, layout: Layout) -> str:
    """Returns what the test is told: the input's path, its folder's path, or its bare name."""
    if recipe.lookup == "runpath":
        return layout.reached.name
    is_listed = recipe.lookup == "listing"
    return spell(recipe, layout, layout.reached.parent if is_listed else layout.reached)
