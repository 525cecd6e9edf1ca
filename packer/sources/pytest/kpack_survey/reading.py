"""Finds the files and modules from which a pytest session, or a command, starts importing."""

from __future__ import annotations

import os
import re
import sys

from .imports import Import, Need, imports_of_command
from .modules import ModuleTracker, SearchPath
from .protocol import Command, files_below, is_within, read_bytes
from .sessions import Session, package_base

NOT_FOR_TESTS = ("/setup.py", "/conf.py", "/noxfile.py")


def named_by_settings(session: Session) -> list[Import]:
    categories = [line.split(":")[2:3] for line in session.lines("filterwarnings")]
    names = [each.strip() for category in categories for each in category if "." in each]
    imports = [Import(name.rpartition(".")[0], 1, Need.NOTHING) for name in ["pytest.", *names]]
    return imports + imports_of_command(session.words("addopts"))


def named_by_doctests(session: Session) -> list[Import]:
    if not any("doctest" in word for word in session.words("addopts")):
        return []
    kinds = (".py", ".rst", ".txt", ".md")
    files = (each for each in files_below(session.path) if each.endswith(kinds))
    text = b"\n".join(read_bytes(file) for file in files if session.reaches(file))
    names = set(re.findall(rb">>> +(?:import|from) +([A-Za-z_]\w*)", text))
    return [Import(name.decode(), 1, Need.NOTHING) for name in sorted(names)]


def read_session(session: Session, modules: ModuleTracker) -> None:
    files = session.conftests + session.test_files
    bases = [*session.paths("pythonpath"), *map(package_base, files)]
    search = SearchPath(list(dict.fromkeys(bases)), [session.rootdir, os.getcwd()])
    # Pack each file's whole top-level package, so that the file keeps its dotted module name.
    for file in filter(None, [session.settings_file, *files]):
        base = package_base(file) if file.endswith(".py") else os.path.dirname(file)
        modules.add_local(os.path.join(base, os.path.relpath(file, base).split("/")[0]), search)
    need = Need.WARNING if session.may_skip_imports else Need.ERROR
    for file in files:
        modules.add_file(file, need, search)
    for found in named_by_settings(session) + named_by_doctests(session):
        modules.add_import(found, session.path, search)
    # A test may run any other file as a script.
    for file in session.python_files:
        if not file.endswith(NOT_FOR_TESTS):
            modules.add_file(file, Need.NOTHING, search)


def is_python(path: str) -> bool:
    with open(path, "rb") as file:
        line = file.readline(256)
    return path.endswith(".py") or (line.startswith(b"#!") and b"python" in line)


def read_command(command: Command, modules: ModuleTracker) -> None:
    search = SearchPath([*command.search, command.folder], [])
    for found in imports_of_command(command.words):
        found.need = Need.WARNING
        modules.add_import(found, command.words[0], search)
    words = [word.partition("::")[0] for word in command.words if word]
    paths = [os.path.normpath(os.path.join(command.folder, word)) for word in words]
    files = [path for path in paths if os.path.isfile(path) and is_python(path)]
    # A console script comes with its distribution.
    own = [file for file in files if not is_within(file, os.path.dirname(sys.executable))]
    if any(os.path.basename(word) in ("pytest", "unittest") for word in command.words):
        named = [*filter(os.path.isdir, paths), *map(os.path.dirname, own)]
        for folder in named or [command.folder]:
            own += (each for each in files_below(folder) if re.search(r"test[^/]*\.py$", each))
    for file in files + own:
        folders = [os.path.dirname(file), package_base(file)] if file in own else []
        need = Need.ERROR if command.is_suite else Need.WARNING
        modules.add_file(file, need, SearchPath(folders + search.first, []))
