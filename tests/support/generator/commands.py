"""Starts every process of the generator, with variables that do not depend on the caller."""

from __future__ import annotations

import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

SEARCH_PATH = "/usr/bin:/bin:/usr/local/bin"
_TIMEOUT_SECONDS = 120
_VARIABLES = {
    "PATH": SEARCH_PATH,
    "HOME": "/nonexistent",
    "GIT_CONFIG_NOSYSTEM": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
}


class SetupError(Exception):
    """A project could not be made, or does not behave in place as it should."""


@dataclass(frozen=True)
class Ended:
    status: int
    output: str


def run(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] | None = None
) -> Ended:
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**_VARIABLES, **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=_TIMEOUT_SECONDS)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return Ended(process.wait(), f"it was killed after {_TIMEOUT_SECONDS} s")
        return Ended(process.returncode, output.decode(errors="replace"))


def must_run(command: Sequence[str | Path], folder: Path) -> None:
    ended = run(command, folder)
    if ended.status:
        raise SetupError(f"{command[0]} exited with {ended.status}: {ended.output}")
