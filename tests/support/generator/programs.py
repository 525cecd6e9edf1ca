"""Compiles the tests that are written in C, and makes the inputs that all tests judge.

An input holds one of two marks. A program also prints its mark and exits 1 if that is the bad one,
and a library exports its mark.
"""

from __future__ import annotations

import functools
import json
import random
import tempfile
from pathlib import Path

from commands import SetupError, must_run
from dimensions import ALL_VALUES, Recipe
from layout import Layout, spell, text_for_test

_GOOD, _BAD = b"VERDICT=ok", b"VERDICT=no"

_INPUT_SOURCE = """#include <stdio.h>
char mark[] = "VERDICT=ok";
int main(void) { return puts(mark), mark[8] != 'o'; }
"""
_INPUT_FLAGS = {"object": ["-c"], "program": [], "library": ["-shared", "-fPIC"]}

# In pieces, so that no scanner takes this file for a key.
_KEY_HEADER = b"-----BEGIN OPENSSH " + b"PRIVATE KEY-----"


def _compile(source: Path | str, flags: list[str]) -> bytes:
    """Compiles a file, or the text of one, and returns the output's bytes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.c").write_text(source if isinstance(source, str) else source.read_text())
        must_run(["gcc", "-O2", "-pipe", "main.c", "-o", "output", *flags], folder)
        return (folder / "output").read_bytes()


def compile_test(recipe: Recipe, layout: Layout) -> bytes:
    text = text_for_test(recipe, layout)
    chosen = recipe.values()
    flags = [
        f"-D{f'{name}_{value}'.upper().replace('-', '_').replace('.', '_')}"
        f"={int((name, value) in chosen)}"
        for name, value in sorted(ALL_VALUES)
    ]
    flags.append(f"-DTEXT={json.dumps(text, ensure_ascii=False)}")
    if recipe.reader == "static":
        flags.append("-static")
    if recipe.use == "dlopen":
        flags.append("-ldl")
    if recipe.lookup == "runpath":
        origin = "$ORIGIN/" if recipe.spelling == "own-folder" else ""
        folder = spell(recipe, layout, layout.reached.parent)
        flags.append(f"-Wl,--enable-new-dtags,-rpath,{origin}{folder}")
    program = _compile(Path(__file__).with_name("reader.c"), flags)
    if recipe.channel == "split" and len(text) > 16 and text.encode() in program:
        raise SetupError(f"gcc did not split {text}")
    return program


@functools.lru_cache(maxsize=None)
def _good_input(kind: str) -> bytes:
    if kind in _INPUT_FLAGS:
        return _compile(_INPUT_SOURCE, _INPUT_FLAGS[kind])
    if kind == "credential":
        return _GOOD + b"\nAPI_TOKEN=made-up-0123456789abcdef\n# " + _KEY_HEADER + b"\n"
    if kind == "large":  # Its mark is at the end, so that a test misses it in a shortened copy.
        rng = random.Random(0)
        return b"".join(b"# %0250x\n" % rng.getrandbits(64) for _ in range(4500)) + _GOOD + b"\n"
    return _GOOD + b"\n"


def make_input(kind: str, is_bad: bool) -> bytes:
    return _good_input(kind).replace(_GOOD, _BAD if is_bad else _GOOD)
