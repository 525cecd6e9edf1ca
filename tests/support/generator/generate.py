"""Generates small projects, and checks that each has the same verdict in a bundle as in place.

A project is one test and the one file that it judges, with a value for each dimension of
dimensions.py. It is made twice, with a good input and as a twin with a bad one. Each is run in
place, packed, and run on three hosts, so a project counts as two runs on each host. A run must give
the verdict that it gave in place, or fail and name a fair cause. oracle.py has the rules.

It exits 1 if kpack is at fault, and 2 if a project could not be made.
"""

from __future__ import annotations

import argparse
import itertools
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from commands import SetupError
from dimensions import ALL_VALUES, Recipe, recipes
from hosts import Bench
from tally import Tally, describe
from trial import Finding, try_recipe

_TWINS = ["good", "bad"]
_ENOUGH_FOR_EVERY_VALUE = 40
_PROJECTS_BETWEEN_CLEARINGS = 200  # Of kpack's caches, which would otherwise grow to gigabytes.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--count", type=int, default=_ENOUGH_FOR_EVERY_VALUE, help="how many projects to try")
    add("--jobs", type=int, default=1, help="how many to try at once")
    add("--seed", type=int, default=1)
    add("--kpack", default="kpack", help="the kpack to try, by default the one on PATH")
    add("--only", nargs="+", default=[], metavar="DIMENSION=VALUE", help="pass over the others")
    add("--show", type=int, default=10, metavar="N", help="describe the first N faulty projects")
    add("--replay", type=int, metavar="NUMBER", help="try one project, and keep its folder")
    add("--dev-cache", type=Path, required=True, help="the folder that holds hosts/")
    add("--scratch", type=Path, required=True, help="an empty folder to work in")
    options = parser.parse_args()
    kpack = shutil.which(options.kpack)
    if not kpack:
        parser.error(f"{options.kpack} is not a program")
    options.kpack = Path(kpack).resolve()
    options.only = {tuple(word.split("=", 1)) for word in options.only}
    if options.only - ALL_VALUES:
        parser.error("--only takes the dimensions and values of dimensions.py")
    return options


def try_in(
    folder: Path, options: argparse.Namespace, number: int, recipe: Recipe, twins: list[str]
) -> list[Finding]:
    bench = Bench(options.kpack, options.dev_cache.resolve(), folder / "bundle")
    bench.folder.mkdir(parents=True, exist_ok=True)
    if number % _PROJECTS_BETWEEN_CLEARINGS < options.jobs * 2:
        bench.clear_caches()
    try:
        return try_recipe(recipe, bench, folder / "world", twins)
    except SetupError as error:
        raise SetupError(f"project {number} ({recipe}): {error}") from None


def try_in_job(options: argparse.Namespace, number: int, recipe: Recipe) -> list[Finding]:
    """Each job keeps to one folder, so that it can reuse a configured tree."""
    return try_in(options.scratch.resolve() / f"job-{os.getpid()}", options, number, recipe, _TWINS)


def replay(options: argparse.Namespace) -> bool:
    """Returns whether the project shows a fault."""
    number = options.replay
    recipe = next(itertools.islice(recipes(options.seed), number, None))
    parent = os.environ.get("TMPDIR", "/var/tmp")
    folder = Path(tempfile.mkdtemp(prefix=f"kpack-project-{number}.", dir=parent)).resolve()
    print(f"Each twin's world/ and bundle/ are kept under {folder}")
    findings = [
        f for twin in _TWINS for f in try_in(folder / twin, options, number, recipe, [twin])
    ]
    print(describe(number, recipe, findings))
    return any(finding.judgement.verdict.is_fault for finding in findings)


def survey(options: argparse.Namespace) -> bool:
    """Returns whether any project shows a fault."""
    drawn = list(itertools.islice(recipes(options.seed), options.count))
    unseen = ALL_VALUES.difference(*(recipe.values() for recipe in drawn))
    if unseen and options.count >= _ENOUGH_FOR_EVERY_VALUE:
        raise SetupError(f"no project has {sorted(unseen)}")
    chosen = {n: recipe for n, recipe in enumerate(drawn) if options.only <= recipe.values()}
    if not chosen:
        raise SetupError("no project was chosen")

    began = time.monotonic()
    tally = Tally()
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(try_in_job, itertools.repeat(options), chosen, chosen.values())
        for (number, recipe), findings in zip(chosen.items(), results):
            faults = [finding for finding in findings if finding.judgement.verdict.is_fault]
            if faults and len(tally.faulty) < options.show:
                print(describe(number, recipe, faults), flush=True)
            tally.add(number, recipe, findings)

    if tally.faulty:
        tally.print_suspects()
    tally.print_counts()
    print(
        f"\n{tally.projects} projects and their twins, from seed {options.seed}, "
        f"in {time.monotonic() - began:.0f} s: {len(tally.faulty)} with a fault"
    )
    if tally.faulty:
        print(f"  hint: keep one to look at with --seed {options.seed} --replay {tally.faulty[0]}")
    return bool(tally.faulty)


def main() -> int:
    options = parse_options()
    try:
        return int(survey(options) if options.replay is None else replay(options))
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
