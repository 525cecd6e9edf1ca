"""Finds the settings, conftest.py files and test files that pytest would use for a path."""

from __future__ import annotations

import configparser
import contextlib
import importlib
import os
import re
import shlex
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any

from .protocol import Input, folder_and_parents, is_within, read_text, shown

# The settings files in pytest's order of precedence, each with its section.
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
HAS_TESTS = re.compile(
    r"^\s*((async\s+)?def\s+test|class\s+Test|class\s.*TestCase|from .* import \*)", re.MULTILINE
)
SKIPS_IMPORTS = r"collect_ignore|pytest_ignore_collect|importorskip|module_level|sys\.modules"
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
    """Returns pytest's settings in the file `path`, or None if the file has no section for them.

    A file that cannot be parsed gives empty settings, and is left for pytest to refuse.
    """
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
    """Returns the folder that pytest adds to sys.path for `path`: its first non-package parent."""
    folders = folder_and_parents(os.path.dirname(path))
    return next(each for each in folders if not os.path.isfile(os.path.join(each, "__init__.py")))


@dataclass
class Session:
    path: str
    rootdir: str
    settings_file: str
    settings: dict[str, Any]
    python_files: list[str] = field(default_factory=list)
    test_files: list[str] = field(default_factory=list)
    conftests: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)  # Named like test files, and run as programs.

    @property
    def folder(self) -> str:
        return self.path if os.path.isdir(self.path) else os.path.dirname(self.path)

    def words(self, key: str) -> list[str]:
        value = self.settings.get(key, DEFAULTS.get(key, ""))
        try:
            return shlex.split(value) if isinstance(value, str) else [str(each) for each in value]
        except (ValueError, TypeError):
            return []

    def lines(self, key: str) -> list[str]:
        value = self.settings.get(key, "")
        return value.splitlines() if isinstance(value, str) else self.words(key)

    def paths(self, key: str) -> list[str]:
        return [os.path.normpath(os.path.join(self.rootdir, each)) for each in self.words(key)]

    @property
    def uses_testpaths(self) -> bool:
        return self.path == self.rootdir and bool(self.words("testpaths"))

    def reaches(self, file: str) -> bool:
        folders = os.path.relpath(file, self.folder).split("/")[:-1]
        if any(fnmatch(name, each) for name in folders for each in self.words("norecursedirs")):
            return False
        return not self.uses_testpaths or any(
            fnmatch(file, start) or fnmatch(file, start + "/*") for start in self.paths("testpaths")
        )

    def is_test_file(self, file: str) -> bool:
        patterns = self.words("python_files")
        name = os.path.basename(file)
        return file == self.path or any(
            fnmatch(file, "*/" + each) if "/" in each else fnmatch(name, each) for each in patterns
        )

    @property
    def may_skip_imports(self) -> bool:
        """Whether a test file's imports may never run, or may be satisfied by a mock module."""
        return any(word.startswith("--ignore") for word in self.words("addopts")) or any(
            re.search(SKIPS_IMPORTS, read_text(file)) for file in self.conftests
        )


def locate(path: str) -> Session:
    session = Session(path, "", "", {})
    above = list(folder_and_parents(session.folder))
    for folder in above:
        for file in filter(os.path.isfile, (os.path.join(folder, name) for name in SETTINGS_FILES)):
            settings = read_section(file)
            if settings is not None:
                return Session(path, folder, file, settings)
    files = (os.path.join(each, name) for name in ("pyproject.toml", "setup.py") for each in above)
    tops = map(os.path.dirname, filter(os.path.isfile, files))
    session.rootdir = next(tops, os.getcwd() if os.getcwd() in above else session.folder)
    return session


def is_program(file: str) -> bool:
    return os.access(file, os.X_OK) and read_text(file).startswith("#!")


def is_script(file: str) -> bool:
    """Returns whether `file` is a program that does something that pytest would not do."""
    text = read_text(file)
    has_own_main = "__main__" in text or not (HAS_TESTS.search(text) or USES_PYTEST.search(text))
    return is_program(file) and has_own_main and not re.search(r"(pytest|unittest)\.main", text)


def has_tests(file: str, session: Session) -> bool:
    text = read_text(file)
    has_own_names = {"python_functions", "python_classes"} & session.settings.keys()
    return bool(
        HAS_TESTS.search(text) or USES_PYTEST.search(text) or (has_own_names and "def " in text)
    )


def find_session(given: Input, warnings: list[str], has_pytest: bool) -> Session | None:
    session = locate(given.path)
    files = session.python_files = [file for file in given.files if session.reaches(file)]
    parents = folder_and_parents(session.folder)
    above = [each for each in parents if is_within(each, session.rootdir)]
    conftests = {file for file in files if os.path.basename(file) == "conftest.py"}
    outer = set(filter(os.path.isfile, (os.path.join(each, "conftest.py") for each in above)))
    outer = {file for file in outer if file in given.files or not is_within(file, given.path)}
    session.conftests = sorted(conftests | outer)
    named = [file for file in files if session.is_test_file(file)]
    session.scripts = list(filter(is_script, named))
    with_tests = [file for file in named if has_tests(file, session)]
    only_scripts = set(session.scripts) - set(with_tests)
    session.test_files = [file for file in named if file not in only_scripts]
    # If pytest is not installed, an executable test file with a #! line is taken to be a program.
    needs_pytest = any(
        has_pytest or USES_PYTEST.search(read_text(file)) or not is_program(file)
        for file in with_tests
    )
    has_own_settings = (
        is_within(session.settings_file, given.path) and "pytest." in session.settings_file
    )
    if needs_pytest or conftests or has_own_settings:
        return session
    warnings += (
        f"{shown(file)} is named like pytest's files, but seems to have no tests, "
        "and will not run; add a conftest.py beside it if it has"
        for file in session.test_files
        if not os.access(file, os.X_OK)
    )
    return None
