"""Finds the modules that a source file imports, and whether each import is optional."""

from __future__ import annotations

import ast
import contextlib
import re
import warnings
from dataclasses import dataclass
from enum import IntEnum

from .protocol import read_bytes

DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(\.\w+)*")
STARTS_A_PROGRAM = {"run", "call", "check_call", "check_output", "Popen", "system", "which"}


class Need(IntEnum):
    """What the packer reports if nothing provides an imported module."""

    NOTHING = 0
    WARNING = 1
    ERROR = 2


@dataclass
class Import:
    module: str
    line: int
    need: Need
    level: int = 0  # The number of leading dots in a relative import.
    names: tuple[str, ...] = ()  # The names after "from ... import", which may be submodules.


def text_of(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


class SourceScanner(ast.NodeVisitor):
    def __init__(self) -> None:
        self.imports: list[Import] = []
        self.texts: set[str] = set()
        self.programs: set[str] = set()  # The first words of the commands in the source.
        self.computes_imports = False
        self._guarded: set[str] = set()
        self._need = Need.ERROR
        self._may_have_skipped = False
        self._depth = 0  # The number of enclosing functions.

    def _add(self, node: ast.stmt | ast.expr, module: str, most: Need = Need.ERROR) -> Import:
        need = min(self._need, most, Need.WARNING if self._may_have_skipped else Need.ERROR)
        if module.partition(".")[0] in self._guarded:
            need = min(need, Need.WARNING)
        self.imports.append(Import(module, node.lineno, need))
        return self.imports[-1]

    def _visit_guarded(self, node: ast.AST) -> None:
        before, self._need = self._need, Need.WARNING
        self.generic_visit(node)
        self._need = before

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
            for each in node.orelse:
                self.visit(each)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            self._depth += 1
            self._visit_guarded(node)
            self._depth -= 1
        elif isinstance(node, (ast.If, ast.Try, ast.With)):
            self._visit_guarded(node)
        else:
            self._read(node)
            self.generic_visit(node)

    def _read(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                self._add(node, alias.name)
        elif isinstance(node, ast.ImportFrom):
            added = self._add(node, node.module or "")
            added.level, added.names = node.level, tuple(alias.name for alias in node.names)
        elif isinstance(node, ast.Call):
            self._read_call(node)
        elif isinstance(node, ast.Assign) and last_name(node.targets[0]) == "pytest_plugins":
            for name in filter(None, map(text_of, ast.walk(node.value))):
                self._add(node, name, Need.NOTHING)  # The plugin may be built into pytest.
        elif isinstance(node, (ast.List, ast.Tuple)):
            self._read_command(node)
        elif text_of(node):
            self.texts.add(text_of(node))

    def _read_call(self, call: ast.Call) -> None:
        function = last_name(call.func)
        module = text_of(call.args[0]) if call.args else ""
        if module[:1].isalpha() and function in ("importorskip", "import_module", "__import__"):
            self._add(call, module, Need.WARNING)
        elif module[:1].isalpha() and function in ("find_spec", "patch", "setattr"):
            self._add(call, module, Need.NOTHING)
        self.computes_imports |= not module and function in ("importorskip", "import_module")
        # A top-level call that names a module may be a helper that skips if the module is missing.
        if self._depth == 0:
            self._guarded.add(module)
        if call.args and function in STARTS_A_PROGRAM:
            first = getattr(call.args[0], "elts", None) or call.args
            self.programs.add(text_of(first[0]).partition(" ")[0])
        self._may_have_skipped |= self._depth == 0 and function in ("importorskip", "skip")

    def _read_command(self, node: ast.List | ast.Tuple) -> None:
        """Reads `node` as a possible command, such as [sys.executable, "-m", "tool"]."""
        words = [text_of(each) for each in node.elts]
        if isinstance(node, ast.List) and len(words) > 1:
            self.programs.add(words[0])
        for found in imports_of_command(words):
            self._add(node, found.module, Need.NOTHING)


def read_source(source: bytes | str) -> SourceScanner:
    """Scans `source`. A source that does not parse has no imports, and fails when it is run."""
    scanner = SourceScanner()
    with warnings.catch_warnings(), contextlib.suppress(SyntaxError, ValueError, RecursionError):
        warnings.simplefilter("ignore")
        scanner.visit(ast.parse(source))
    for text in sorted(scanner.texts) if scanner.computes_imports else []:
        if DOTTED_NAME.fullmatch(text):
            scanner.imports.append(Import(text, 1, Need.NOTHING))
    return scanner


def imports_of_command(words: list[str]) -> list[Import]:
    imports = []
    for flag, value in zip(words, words[1:]):
        if flag in ("-m", "-p") and DOTTED_NAME.fullmatch(value):
            imports.append(Import(value, 1, Need.NOTHING))
        elif flag == "-c":
            imports += read_source(value).imports
    return imports


def quick_scan_imports(path: str) -> set[str]:
    """Returns the top-level modules that the file `path` imports in unindented statements.

    This uses a regular expression rather than a parser, so it is fast enough for a whole package.
    """
    names = re.findall(rb"^(?:import|from) +([A-Za-z_]\w*)", read_bytes(path), re.MULTILINE)
    return {name.decode() for name in names}
