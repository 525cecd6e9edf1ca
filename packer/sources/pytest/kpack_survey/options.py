"""Finds the command-line options that the tests and their plugins add to pytest."""

from __future__ import annotations

import os
import re
from typing import Iterable

from .distributions import Environment
from .protocol import read_bytes

ADD_OPTION = re.compile(rb"""addoption\(\s*((?:["']-[\w-]+["']\s*,?\s*)+)""")
# A bundle's flags do the work of these plugins' options.
REPLACED_PLUGINS = {"pytest-xdist", "pytest-timeout"}


def declared_options(own_files: Iterable[str], environment: Environment) -> list[str]:
    """Returns the long options that are declared with a plain string."""
    plugins = (each for each in environment.pytest_plugins() if each.name not in REPLACED_PLUGINS)
    installed = (file for each in plugins for file in each.files() if "/tests/" not in file)
    options: set[str] = set()
    for file in [*own_files, *installed]:
        if file.endswith(".py") and os.access(file, os.R_OK):
            names = b" ".join(ADD_OPTION.findall(read_bytes(file))).decode()
            options.update(re.findall(r"--[\w-]+", names))
    return sorted(options)
