"""The survey's answer to the packer. An entry is a path in the bundle: see docs/format.md."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import asdict, dataclass, field

from .job import is_within


@dataclass
class Suite:
    path: str  # The --tests path that the suite came from.
    folder: str  # The working directory.
    arguments: list[str]
    test_files: list[str]  # Relative to KPACK_ROOT.


@dataclass
class Answer:
    root: str = ""
    version: str = ""
    executable: str = sys.executable
    suites: list[Suite] = field(default_factory=list)
    # Files and folders of the project to pack beside the tests.
    local: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # The paths in `local` to leave out.
    also_scripts: list[str] = field(default_factory=list)  # Test files that are programs too.
    files: dict[str, str] = field(default_factory=dict)  # The source file of each entry.
    links: dict[str, str] = field(default_factory=dict)  # The entry that each link points to.
    # The offset and size of each generated entry in the file called "generated".
    generated: dict[str, tuple[int, int]] = field(default_factory=dict)
    distributions: list[str] = field(default_factory=list)
    host_modules: list[str] = field(default_factory=list)
    oldest_for_carried: str = ""
    platforms: list[str] = field(default_factory=list)
    scripts_on_path: bool = False
    warnings: list[str] = field(default_factory=list)
    problem: str = ""
    remedy: str = ""


class AnswerBuilder:
    def __init__(self) -> None:
        self.answer = Answer()
        self._generated: dict[str, bytes] = {}
        self._settings: list[str] = []

    def generate(self, entry: str, content: bytes) -> None:
        self.answer.files.pop(entry, None)
        self._generated[entry] = content

    def local_entry(self, path: str) -> str:
        return os.path.normpath(os.path.join("root", os.path.relpath(path, self.answer.root)))

    def is_local(self, path: str) -> bool:
        return any(is_within(path, each) for each in self.answer.local)

    def set(self, key: str, *values: str) -> None:
        """Adds a line of `key` and `values` to the file that kpack_settings.py reads."""
        line = "\t".join([key, *values])
        if line not in self._settings:
            self._settings.append(line)

    def path_from_prefix(self, entry: str) -> str:
        """Returns the path of `entry` relative to python/, whose links lead to the shared tree."""
        if is_within(entry, "system"):
            self.answer.links["python/system"] = "system"
            return entry
        return os.path.relpath(entry, "python")

    def write(self, folder: str) -> None:
        if self.answer.version:
            self.generate("python/settings", os.fsencode("\n".join(self._settings)))
        with open(os.path.join(folder, "generated"), "wb") as file:
            for entry, content in sorted(self._generated.items()):
                self.answer.generated[entry] = (file.tell(), len(content))
                file.write(content)
        with open(
            os.path.join(folder, "answer.json"), "w", encoding="utf-8", errors="replace"
        ) as file:
            fields = {**vars(self.answer), "suites": [asdict(each) for each in self.answer.suites]}
            file.write(json.dumps(fields, ensure_ascii=False))
