"""Generates unruly test programs, and checks each bundle's verdicts against the run in place.

programs.py draws the programs, and oracle.py has the rules. This command exits 1 if kpack is at
fault, and 2 if a program could not be made or run in place.
"""

from __future__ import annotations

import argparse
import itertools
import os
import resource
import shutil
import sys
import tempfile
import textwrap
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from oracle import Fault, Judgement, judge
from programs import Program, draw
from runs import pack, run_bundle, run_in_place
from trees import SetupError, lay_out


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, default=40, help="how many programs to try")
    add("--jobs", type=int, default=2, help="how many to try at once")
    add("--seed", type=int, default=1)
    add("--kpack", default="kpack", help="the kpack to try, by default the one on PATH")
    add("--show", type=int, default=10, metavar="N", help="describe the first N faulty programs")
    add("--replay", type=int, metavar="NUMBER", help="try one program, print its runs, and keep it")
    add("--fixtures", type=Path, required=True, help="the folder of the scripted programs")
    add("--packages", type=Path, required=True, help="the folder that holds Catch2")
    add("--scratch", type=Path, required=True, help="an empty folder to work in")
    options = parser.parse_args()
    kpack = shutil.which(options.kpack)
    if not kpack:
        parser.error(f"{options.kpack} is not a program")
    if options.count < 1 or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    options.kpack = Path(kpack).resolve()
    return options


def try_in(work: Path, options: argparse.Namespace, program: Program) -> Judgement:
    fixture = options.fixtures.resolve() / f"{program.framework}_scripted"
    tree, moved = work / "tree", work / "tree-after-run"
    try:
        tests = lay_out(tree, program, fixture, options.packages.resolve())
        packing = pack(options.kpack, tests, work)
        if packing.status != 0:
            return Judgement([(Fault.NO_VERDICT, f"the pack failed: {packing.output}")])
        in_place = run_in_place(program, tests, work)
    except SetupError as error:
        raise SetupError(f"{program}: {error}") from None
    shutil.rmtree(moved, ignore_errors=True)
    tree.rename(moved)  # The bundle must not find what the run in place wrote.
    return judge(program, in_place, run_bundle(program, work))


def try_in_job(options: argparse.Namespace, program: Program) -> Judgement:
    """A job has a folder for each kind of program, so that it can reuse a tree and a bundle."""
    job = options.scratch.resolve() / f"job-{os.getpid()}"
    os.environ["KPACK_CACHE_DIR"] = str(job / "cache")
    return try_in(job / f"{program.framework}-{program.layout}", options, program)


def describe(program: Program, judgement: Judgement) -> str:
    findings = [f"FAULT: {fault.value}: {detail}" for fault, detail in judgement.faults]
    if judgement.fair_cause:
        findings.append(f"red only in the bundle, because {judgement.fair_cause}")
    body = program.script + "\n".join(findings or ["no fault"])
    return f"{program}\n{textwrap.indent(body, '    ')}\n"


def replay(options: argparse.Namespace) -> bool:
    """Returns whether the program shows a fault."""
    program = draw(options.seed, options.replay)
    parent = os.environ.get("TMPDIR", "/var/tmp")
    work = Path(tempfile.mkdtemp(prefix=f"kpack-unruly-{program.number}.", dir=parent)).resolve()
    judgement = try_in(work, options, program)
    for name in ["in-place.log", "in-place.events", "bundle.log", "bundle.events"]:
        if (work / name).exists():
            print(f"== {name}\n{(work / name).read_text(errors='replace')}")
    print(f"{describe(program, judgement)}\nThe program, its bundle and the logs are in {work}")
    return bool(judgement.faults)


def print_counts(judgements: list[Judgement]) -> None:
    print("Programs with each fault:")
    for fault in Fault:
        numbers = [n for n, j in enumerate(judgements) if fault in dict(j.faults)]
        examples = f" (such as {', '.join(map(str, numbers[:8]))})" if numbers else ""
        print(f"{len(numbers):6}  {fault.value}{examples}")
    causes = Counter(judgement.fair_cause for judgement in judgements if judgement.fair_cause)
    print(f"Green in place and red in the bundle, with a fair cause: {sum(causes.values())}")
    for cause, count in causes.most_common():
        print(f"{count:6}  {cause}")
    green = sum(judgement.green_in_place for judgement in judgements)
    passed = sum(judgement.cases_passed_in_place for judgement in judgements)
    print(f"In place, {green} programs were green and {passed} cases passed.")


def survey(options: argparse.Namespace) -> bool:
    """Returns whether any program shows a fault."""
    began = time.monotonic()
    programs = [draw(options.seed, number) for number in range(options.count)]
    judgements: list[Judgement] = []
    faulty = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(try_in_job, itertools.repeat(options), programs)
        for program, judgement in zip(programs, results):
            judgements.append(judgement)
            faulty += bool(judgement.faults)
            if judgement.faults and faulty <= options.show:
                print(describe(program, judgement), flush=True)
    print_counts(judgements)
    seconds = time.monotonic() - began
    print(f"{options.count} programs from seed {options.seed}, in {seconds:.0f} s: {faulty} faulty")
    if faulty:
        print(f"  hint: look at a program with --seed {options.seed} --replay NUMBER")
    return faulty > 0


def main() -> int:
    options = parse_options()
    resource.setrlimit(
        resource.RLIMIT_CORE, (0, 0)
    )  # Thousands of crashes would each leave a core.
    for name in [name for name in os.environ if name == "TRACE" or name.startswith("CTEST_")]:
        del os.environ[name]
    try:
        return int(survey(options) if options.replay is None else replay(options))
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
