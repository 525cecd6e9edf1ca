"""Gives both sides the same OpenCL driver, PoCL, as bwrap's options."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from project import CACHE, HERE, ParityError

DRIVER = CACHE / "pocl"


def make_driver() -> None:
    if subprocess.call([HERE / "make-opencl-driver"], stdout=sys.stderr) != 0:
        raise ParityError("the OpenCL driver could not be made")


def in_place(scratch: Path, path: str) -> list[str]:
    vendors = DRIVER / "etc/OpenCL/vendors"
    return _variables(f"{path}:{DRIVER}/linker", vendors, scratch / "kernels")


def on_host(scratch: Path, host: str) -> list[str]:
    """Installs the driver in the host's /opt. The host has `scratch` at /w."""
    (scratch / "vendors").mkdir(exist_ok=True)
    (scratch / "vendors/pocl.icd").write_text("/opt/lib/libpocl.so.2\n")
    variables = _variables(
        "/usr/bin:/bin:/opt/linker", Path("/w/vendors"), Path("/w/kernels", host)
    )
    # PoCL finds its other parts from where it lies, but not this one.
    translator = ["--setenv", "POCL_PATH_LLVM_SPIRV", "/opt/bin/llvm-spirv-19"]
    return ["--ro-bind", str(DRIVER), "/opt", *variables, *translator]


def _variables(path: str, vendors: Path, kernel_cache: Path) -> list[str]:
    variables = {
        "PATH": path,
        "OCL_ICD_VENDORS": str(vendors),
        "POCL_CACHE_DIR": str(kernel_cache),
        # The hosts have no /sys, from which PoCL would learn of the processors and the memory.
        "HWLOC_SYNTHETIC": "numa:1(memory=4GB) pu:2",
    }
    return [word for name, value in variables.items() for word in ("--setenv", name, value)]
