"""Finds what pytest would make of a path: its settings, its conftest.py files and its tests."""

from __future__ import annotations

import configparser
import contextlib
import importlib
import os
import re
import shlex
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Any

from .job import Input, folders_above, is_within, read_text

# In pytest's order, each with its section.
SETTINGS_FILES = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
DEFAULTS = {
    "python_files": "test_*.py *_test.py",
    "norecursedirs": "*.egg .* _darcs build CVS dist node_modules venv {arch}",
}
HAS_TESTS = re.compile(r"^\s*((async\s+)?def\s+test|class\s+Test|class\s.*TestCase)", re.MULTILINE)
USES_PYTEST = re.compile(r"^\s*(import|from)\s+pytest\b", re.MULTILINE)


def read_toml_section(text: str, section: str) -> dict[str, Any] | None:
    for parser in ("tomllib", "tomli", "pip._vendor.tomli"):
        with contextlib.suppress(ImportError):
            table = importlib.import_module(parser).loads(text)
            for key in section.split("."):
                table = table.get(key, {})
            return dict(table.get("ini_options", table)) if table else None
    return None


def read_section(path: str) -> dict[str, Any] | None:
    """None if the file is not pytest's. One that cannot be parsed is left for pytest to refuse."""
    name = os.path.basename(path)
    section = SETTINGS_FILES[name]
    text = read_text(path)
    try:
        if name.endswith(".toml"):
            values = read_toml_section(text, section)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            values = dict(parser[section]) if section in parser else None
    except (ValueError, configparser.Error):
        values = {} if "[" + section in text else None
    return {} if values is None and "pytest." in name else values


def package_base(path: str) -> str:
    """The folder that pytest puts on sys.path for a file: the first that is no package."""
    folders = folders_above(os.path.dirname(path))
    return next(each for each in folders if not os.path.isfile(os.path.join(each, "__init__.py")))


@dataclass
class Session:
    path: str
    rootdir: str
    settings_file: str
    settings: dict[str, Any]
    test_files: list[str]
    conftests: list[str]

    @property
    def folder(self) -> str:
        return self.path if os.path.isdir(self.path) else os.path.dirname(self.path)

    def words(self, key: str) -> list[str]:
        value = self.settings.get(key, DEFAULTS.get(key, ""))
        try:
            return shlex.split(value) if isinstance(value, str) else [str(each) for each in value]
        except (ValueError, TypeError):
            return []

    def paths(self, key: str) -> list[str]:
        return [os.path.normpath(os.path.join(self.rootdir, each)) for each in self.words(key)]

    @property
    def goes_by_testpaths(self) -> bool:
        return self.path == self.rootdir and bool(self.words("testpaths"))

    def reaches(self, file: str) -> bool:
        folders = os.path.relpath(file, self.folder).split("/")[:-1]
        if any(fnmatch(name, each) for name in folders for each in self.words("norecursedirs")):
            return False
        return not self.goes_by_testpaths or any(
            fnmatch(file, start) or fnmatch(file, start + "/*") for start in self.paths("testpaths")
        )

    def is_test_file(self, file: str) -> bool:
        return file == self.path or any(
            fnmatch(file, "*/" + pattern)
            if "/" in pattern
            else fnmatch(os.path.basename(file), pattern)
            for pattern in self.words("python_files")
        )

    @property
    def may_ignore_files(self) -> bool:
        return any(word.startswith("--ignore") for word in self.words("addopts")) or any(
            re.search("collect_ignore|pytest_ignore_collect", read_text(file))
            for file in self.conftests
        )


def locate(path: str) -> Session:
    session = Session(path, "", "", {}, [], [])
    above = list(folders_above(session.folder))
    for folder in above:
        for file in filter(os.path.isfile, (os.path.join(folder, name) for name in SETTINGS_FILES)):
            settings = read_section(file)
            if settings is not None:
                return Session(path, folder, file, settings, [], [])
    tops = (
        folder
        for name in ("pyproject.toml", "setup.py")
        for folder in above
        if os.path.isfile(os.path.join(folder, name))
    )
    session.rootdir = next(tops, os.getcwd() if os.getcwd() in above else session.folder)
    return session


def is_script(file: str) -> bool:
    """Whether it is a test program in its own right, whatever its functions are called."""
    text = read_text(file)
    return (
        os.access(file, os.X_OK)
        and text.startswith("#!")
        and not USES_PYTEST.search(text)
        and ("__main__" in text or not HAS_TESTS.search(text))
    )


def find_session(given: Input) -> Session | None:
    session = locate(given.path)
    files = [file for file in given.files if session.reaches(file)]
    above = [each for each in folders_above(session.folder) if is_within(each, session.rootdir)]
    conftests = {file for file in files if os.path.basename(file) == "conftest.py"}
    outer = set(filter(os.path.isfile, (os.path.join(each, "conftest.py") for each in above)))
    session.conftests = sorted(
        conftests
        | {file for file in outer if file in given.files or not is_within(file, given.path)}
    )
    session.test_files = [file for file in files if session.is_test_file(file)]
    has_tests = any(
        HAS_TESTS.search(read_text(file)) or USES_PYTEST.search(read_text(file))
        for file in session.test_files
        if not is_script(file)
    )
    has_own_settings = (
        is_within(session.settings_file, given.path) and "pytest." in session.settings_file
    )
    return session if has_tests or conftests or has_own_settings else None
