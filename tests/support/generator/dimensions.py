"""What a generated project can be, and the seeded choice of each project's values."""

from __future__ import annotations

import random
from dataclasses import asdict, dataclass
from typing import Callable, Dict, Iterator


@dataclass(frozen=True)
class Recipe:
    """One value of each dimension, and a number that settles lesser choices, such as names."""

    form: str
    reader: str
    use: str
    kind: str
    place: str
    lookup: str
    channel: str
    spelling: str
    depth: str
    start: str
    shell: str
    guard: str
    if_missing: str
    effect: str
    repository: str
    presence: str
    container: str
    salt: int

    def values(self) -> set[tuple[str, str]]:
        return {(name, getattr(self, name)) for name in DIMENSIONS}

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in asdict(self).items() if name != "salt")


Choices = Dict[str, str]
Condition = Callable[[Choices], bool]


@dataclass(frozen=True)
class Value:
    name: str
    weight: float = 1
    possible: Condition = lambda _: True


def only(**wanted: str) -> Condition:
    """Each named dimension has one of the values, which spaces separate."""
    return lambda chosen: all(chosen[name] in values.split() for name, values in wanted.items())


def unless(**unwanted: str) -> Condition:
    """No named dimension has any of the values."""
    return lambda chosen: all(chosen[name] not in bad.split() for name, bad in unwanted.items())


def _is_read(chosen: Choices) -> bool:
    """Whether the test reads the file's bytes, so that the file may be of any kind."""
    shell_starts_it = chosen["reader"] == "shell" and chosen["use"] == "exec"
    return chosen["use"] not in ("dlopen", "env") and not shell_starts_it


def _is_read_as_bytes(chosen: Choices) -> bool:
    return _is_read(chosen) and chosen["use"] not in ("source", "awk")


_CODE = only(reader="c static python")
_CTEST = unless(form="folder")

# A value's condition may look only at the dimensions above its own.
DIMENSIONS: dict[str, list[Value]] = {
    # A plain folder of tests, or a CTest tree that lies in or beside the source tree.
    "form": [Value("folder", 2), Value("ctest"), Value("ctest-beside")],
    # What reaches the file. Python is rare, since packing an interpreter is slow.
    "reader": [
        Value("c", 38),
        Value("static", 17),
        Value("shell", 20),
        Value("tool", 22),
        Value("python", 3),
    ],
    # What it does with the path. A child process is the file if that is a program, or reads it.
    "use": [
        Value("open", 3, _CODE),
        Value("openat", 1, _CODE),
        Value("realpath", 1, _CODE),
        Value("chdir", 1, unless(reader="tool")),
        Value("dlopen", 4, only(reader="c python")),
        Value("system", 1, _CODE),
        Value("popen", 1, _CODE),
        Value("exec", 1, unless(reader="tool")),
        Value("posix_spawn", 1, _CODE),
        Value("redirect", 2, only(reader="shell")),
        Value("source", 1, only(reader="shell")),
        *(Value(tool, 1, only(reader="tool")) for tool in ("cat", "grep", "xargs", "awk", "find")),
        Value("env", 0.5, only(reader="tool")),
    ],
    "kind": [
        Value("text", 3, _is_read),
        Value("odd-name", 2, _is_read),
        Value("credential", 1, _is_read),
        Value("large", 1, _is_read),
        Value("object", 1, _is_read_as_bytes),
        Value("program", 2, unless(use="dlopen source awk")),
        Value(
            "library", 0.5, lambda chosen: chosen["use"] == "dlopen" or _is_read_as_bytes(chosen)
        ),
    ],
    # Where the file is. layout.py gives each place its path.
    "place": [
        Value("tests"),
        Value("source", 1, _CTEST),
        Value("build", 3, _CTEST),
        Value("ignored-file"),
        Value("ignored-folder"),
        Value("hidden"),
        Value("cmakefiles", 0.7),
        Value("venv", 0.7),
        Value("data"),
        Value("link", 0.5),
        Value("link-to-ignored", 0.5),
        Value("link-to-outside", 0.5),
        Value("linked-folder", 0.5),
        Value("beside", 1.5, only(form="folder")),
        Value("outside"),
    ],
    # The test has the file's path, or lists its folder, or gives dlopen a bare name.
    "lookup": [
        Value("path", 3),
        Value("listing"),
        Value("runpath", 3, only(reader="c", use="dlopen")),
    ],
    # How the test learns that path. A script has a "compiled" path in its text.
    "channel": [
        Value("argument"),
        Value("variable"),
        Value("compiled", 2),
        Value("split", 1.5, only(reader="c static")),
        Value("list"),
    ],
    # "own-folder" starts from the folder of the test's own file, as $ORIGIN does.
    "spelling": [
        Value("absolute", 3),
        Value("absolute-dots"),
        Value("relative", 2, unless(lookup="runpath")),
        Value("relative-dots", 1, unless(lookup="runpath")),
        Value("own-folder", 2, lambda c: c["channel"] == "compiled" or c["lookup"] == "runpath"),
    ],
    # The file lies directly in its place, or in a folder of its own there.
    "depth": [Value("top", 1, unless(lookup="listing")), Value("nested")],
    # The test's working folder.
    "start": [Value("build", 2, _CTEST), Value("tests")],
    # A script's shell. An "inline" script is the argument of `sh -c` in a CTest command.
    "shell": [
        Value("none", 1, _CODE),
        Value("sh", 3, only(reader="shell tool")),
        Value("bash", 1, only(reader="shell tool")),
        Value("inline", 2, lambda c: _CTEST(c) and not _CODE(c) and c["spelling"] != "own-folder"),
    ],
    # Whether the test first asks if the file is there.
    "guard": [Value("none", 2), Value("stat", 1, unless(lookup="runpath"))],
    "if_missing": [Value("pass"), Value("skip")],
    # What the test does to the file once it has used it.
    "effect": [
        Value("none", 5),
        Value("append", 1, unless(lookup="runpath", kind="program")),
        Value("create", 1, unless(lookup="runpath")),
        Value("delete", 1, unless(lookup="runpath")),
    ],
    "repository": [
        Value("git", 3),
        Value("none", 1, unless(place="ignored-file ignored-folder link-to-ignored beside")),
    ],
    # The project during the run on this machine. "confined" is in place, with no namespaces.
    "presence": [Value("in-place", 2), Value("confined"), Value("moved", 2)],
    "container": [Value("glibc-2.28"), Value("glibc-2.41")],
}

ALL_VALUES = {(name, value.name) for name, values in DIMENSIONS.items() for value in values}


def _draw(rng: random.Random) -> Recipe:
    chosen: Choices = {}
    for name, values in DIMENSIONS.items():
        possible = [value for value in values if value.possible(chosen)]
        chosen[name] = rng.choices(possible, [value.weight for value in possible])[0].name
    return Recipe(**chosen, salt=rng.randrange(1 << 30))


def recipes(seed: int) -> Iterator[Recipe]:
    """Yields the recipes of a seed, without end. The first few hold every value between them."""
    rng = random.Random(seed)
    unseen = set(ALL_VALUES)
    while unseen:
        recipe = max((_draw(rng) for _ in range(40)), key=lambda r: len(r.values() & unseen))
        unseen -= recipe.values()
        yield recipe
    while True:
        yield _draw(rng)
