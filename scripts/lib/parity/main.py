"""The command line of scripts/parity. The table goes to standard output, and all else to stderr."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from compare import COLUMNS, Row, compare, say
from project import ParityError, Project, standing_names, standing_project


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/parity")
    add = parser.add_argument
    add("projects", nargs="*", metavar="PROJECT", help=f"a path, or: {', '.join(standing_names())}")
    add("--sysroot", type=Path, metavar="DIR", help="the root that a path's tests were built for")
    add("--opencl", action="store_true", help="give a path's tests PoCL, on both sides")
    add("--sample", type=int, default=3, metavar="N", help="corruptions to have noticed (3)")
    add("--seed", type=int, default=1, metavar="N", help="chooses the files and the bytes (1)")
    add("--keep", action="store_true", help="keep each project's last bundle, reports and logs")
    return parser.parse_args()


def find_project(word: str, arguments: argparse.Namespace) -> Project:
    if word in standing_names():
        return standing_project(word)
    if not os.path.isdir(word):
        raise ParityError("it is neither a folder nor on the standing list, which --help shows")
    return Project(
        name=word,
        tests=Path(word).resolve(),
        sysroot=arguments.sysroot.resolve() if arguments.sysroot else None,
        gpu="OpenCL" if arguments.opencl else "",
    )


def try_project(word: str, arguments: argparse.Namespace) -> Row | None:
    """Returns the project's row, or None once it has said why there is none."""
    say(f"== {word}")
    started = time.monotonic()
    scratch = Path(tempfile.mkdtemp(prefix="kpack-parity.", dir=os.getenv("TMPDIR", "/var/tmp")))
    try:
        row = compare(find_project(word, arguments), scratch, arguments.sample, arguments.seed)
        verdict = "the same" if row.is_faithful() else "DIFFERENT"
        say(f"  {verdict}, in {time.monotonic() - started:.0f} s")
        return row
    except ParityError as error:
        say(f"error: {word}: {error}")
        return None
    finally:
        if arguments.keep:
            say(f"  kept {scratch}")
        else:
            shutil.rmtree(scratch)


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    rows = [(word, try_project(word, arguments)) for word in arguments.projects or standing_names()]

    table = [list(COLUMNS), ["---"] * len(COLUMNS)]
    for word, row in rows:
        table.append(row.cells() if row else [word, "not compared"] + [""] * (len(COLUMNS) - 2))
    for cells in table:
        print(f"| {' | '.join(cells)} |")
    return 0 if all(row and row.is_faithful() for _, row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
