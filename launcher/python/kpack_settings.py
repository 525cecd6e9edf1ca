"""Reads the settings that the packer writes for a bundle's Python. Imported at every start."""

from __future__ import annotations

import os

# The launcher copies each of the host's Python variables to a name with this prefix.
HOST_PREFIX = "KPACK_HOST_"


class Settings:
    """A file of lines, each a key and its values joined by tabs. Paths are relative to the file."""

    def __init__(self, folder: str, lines: list[list[str]]) -> None:
        self._folder = folder
        self._lines = lines

    def rows(self, key: str) -> list[list[str]]:
        return [line[1:] for line in self._lines if line[0] == key]

    def texts(self, key: str) -> list[str]:
        return [text for row in self.rows(key) for text in row]

    def paths(self, key: str) -> list[str]:
        return [self.locate(path) for path in self.texts(key)]

    def locate(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._folder, path))


def read_settings(folder: str, name: str = "settings") -> Settings:
    with open(os.path.join(folder, name), "rb") as file:
        return Settings(
            folder, [os.fsdecode(line).split("\t") for line in file.read().split(b"\n")]
        )
