"""Draws unruly programs. Each is a script for the fixtures of tests/fixtures/script.hpp."""

from __future__ import annotations

import random
from dataclasses import dataclass

FRAMEWORKS = ["gtest", "old-gtest", "catch2-v2", "catch2-v3", "doctest"]
# A folder of programs, a CTest test for each case, or one CTest test for the program.
LAYOUTS = ["folder", "discovered", "add_test"]
_FLAGS = [(), ("-j2",), ("-v",), ("--output-dir", "kept")]

# Each row is one way to misbehave. A "/" sends the actions after it to a later case.
_HABITS = {
    "fails": ["fail", "fail-softly", "throw", "fail-softly poison / fail-unless-poisoned"],
    "memory": [
        "poison / fail-unless-poisoned",
        "poison / fail / fail-unless-poisoned",
        "poison / crash-unless-poisoned",
        "poison / fail-if-poisoned",
        "poison / crash-if-poisoned",
        "poison / exit23-if-poisoned",
        "fail-if-poisoned / poison",
        "poison / crash-if-poisoned / fail-unless-poisoned",
    ],
    "files": [
        "write-file / fail-unless-file",
        "write-file / fail-if-file",
        "fail-if-file / write-file",
        "write-file / fail-unless-file remove-file",
        "write-file / change-folder / fail-if-file",
    ],
    "once": ["make-folder", "make-folder / crash", "make-folder / fail", "fail-once", "crash-once"],
    "forks": ["crash-a-child", "exit-a-child", "exit23-a-child", "linger"],
    "returns": ["fork-and-return", "fork-and-return exit0", "fork-and-return crash"],
    "redirects": ["mute say unmute", "mute / unmute", "mute", "log-to-file", "mute-cout"],
    "closes": ["close-stdout", "close-stderr", "close-others", "close-all", "reuse-descriptors"],
    "forges": [
        "forge",
        "forge crash",
        "forge-success",
        "forge-success exit1",
        "forge-success fail",
        "forge-failures",
        "forge-first-start",
        "forge-last-start",
        "forge-last-start abort",
        "forge-skip",
        "no-newline",
        "nasty",
    ],
    "exits": ["exit0", "exit0-cleanly", "exit1", "exit23", "exit77", "fail / exit0"],
    "crashes": ["crash", "abort", "kill", "mute / crash", "close-stdout / abort"],
    "at-exit": ["crash-at-exit", "exit23-at-exit", "exit0-at-exit", "exit0-at-exit / fail"],
}
_GOOGLETEST_HABITS = {
    "dies": ["death-test", "death-test-by-exec", "death-test-survives", "death-test / crash"],
    "listens": ["silence", "drop-xml", "replace-printer"],
}
_HANGS = ["hang", "hang-once", "mute / hang", "forge hang", "make-folder / hang", "hang-at-exit"]
_HOOK_ACTIONS = [
    *["crash", "exit0", "exit23", "exit77", "mute", "close-all", "crash-a-child", "poison"],
    *["forge-success", "forge-last-start", "make-folder", "crash-at-exit"],
]
_ASSERTIONS = {"fail", "skip", "throw", "make-folder"}  # Only GoogleTest allows these in a hook.

_SHARE_THAT_HANGS = 0.06  # Each hang costs a second.


@dataclass(frozen=True)
class Program:
    number: int
    framework: str
    layout: str
    flags: tuple[str, ...]
    lines: dict[str, list[str]]  # The actions of each case and each hook

    @property
    def cases(self) -> list[str]:
        return [name for name in self.lines if not name.startswith("@")]

    @property
    def may_hang(self) -> bool:
        return any("hang" in action for actions in self.lines.values() for action in actions)

    @property
    def script(self) -> str:
        return "".join(f"{name} {' '.join(actions)}\n" for name, actions in self.lines.items())

    def __str__(self) -> str:
        return f"program {self.number}: {' '.join([self.framework, self.layout, *self.flags])}"


def _draw_habits(dice: random.Random, framework: str, hangs: bool) -> list[str]:
    habits = {**_HABITS, **(_GOOGLETEST_HABITS if "gtest" in framework else {})}
    if framework not in ("catch2-v2", "doctest"):
        habits["skips"] = ["skip", "poison / skip-if-poisoned"]
    if hangs:  # A parent that waits for a hung child would leave the culprit in doubt.
        del habits["returns"], habits["forks"]
    kinds = dice.sample(sorted(habits), dice.choice([1, 1, 2, 2, 3]))
    return [dice.choice(habits[kind]) for kind in kinds]


def _draw_hook(dice: random.Random, framework: str, hangs: bool) -> dict[str, list[str]]:
    hooks = ["@global-set-up", "@global-tear-down"]
    actions = [action for action in _HOOK_ACTIONS if action not in _ASSERTIONS]
    if "gtest" in framework:
        hooks += ["@set-up:A", "@tear-down:A", "@set-up:B", "@tear-down:B"]
        actions += sorted(_ASSERTIONS)
    return {dice.choice(hooks): ["hang" if hangs else dice.choice(actions)]}


def _draw_main(dice: random.Random, framework: str, layout: str) -> dict[str, list[str]]:
    lines = ["@own-reporter"]
    if "gtest" in framework:
        lines = [
            "@main silence",
            "@main replace-printer",
            "@main drop-xml",
            "@main silence drop-xml",
        ]
    elif framework == "doctest":
        lines.append("@own-output")
    if layout != "discovered":  # CMake could not list the cases.
        lines.append("@no-arguments")
    name, *actions = dice.choice(lines).split()
    return {name: actions}


def draw(seed: int, number: int) -> Program:
    """The same seed and number always give the same program."""
    dice = random.Random(f"{seed} {number}")
    framework = FRAMEWORKS[number % len(FRAMEWORKS)]
    layout = dice.choices(LAYOUTS, [11, 7, 2])[0]
    hangs = dice.random() < _SHARE_THAT_HANGS
    hook_hangs = hangs and layout != "discovered" and dice.random() < 0.25

    count = dice.randint(3, 6)
    first_of_b = dice.randint(1, count - 1)
    # The names are not in alphabetical order, so a runner that sorts the cases is noticed.
    digits = dice.sample(range(10), count)
    cases = [f"{'A' if i < first_of_b else 'B'}.Case{digit}" for i, digit in enumerate(digits)]
    lines: dict[str, list[str]] = {name: [] for name in cases}

    habits = _draw_habits(dice, framework, hangs)
    if hangs and not hook_hangs:
        habits.insert(0, dice.choice(_HANGS))
    for habit in habits:
        parts = habit.split("/")
        for place, part in zip(sorted(dice.sample(range(count), len(parts))), parts):
            lines[cases[place]] += part.split()
    for name in cases:
        lines[name] = lines[name] or [dice.choice(["pass", "say", "make-folder"])]
    if hook_hangs or dice.random() < 0.2:
        lines.update(_draw_hook(dice, framework, hook_hangs))
    if dice.random() < 0.2:
        lines.update(_draw_main(dice, framework, layout))

    # Tests that share a file race under `ctest -j2` as well.
    races = layout == "discovered" and any(
        action == "write-file" or (action == "make-folder" and name.startswith("@"))
        for name, actions in lines.items()
        for action in actions
    )
    flags = dice.choice([flags for flags in _FLAGS if not (races and "-j2" in flags)])
    return Program(number, framework, layout, flags, lines)
