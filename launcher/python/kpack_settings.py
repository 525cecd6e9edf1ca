"""Reads the settings that the packer writes for a bundle's Python. Imported at every start."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would take longer than the rest of this module.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from pathlib import Path

# The launcher copies each of the host's Python variables to a name with this prefix.
HOST_PREFIX = "KPACK_HOST_"
# The redirector leads this path to the run's python/ folder: see runtime/bundle/layout.hpp.
ALIAS = "/kpack-python"


def same_folder(wanted: str, folder: str) -> str:
    """Returns `wanted` if it leads to `folder` in this process, and otherwise `folder`."""
    try:
        return wanted if os.path.samefile(wanted, folder) else folder
    except OSError:
        return folder


class Settings:
    """A file of lines, each a key and its values joined by tabs. Paths are relative to the file.

    A path is given in a spelling that is the same in every run, since compile caches and coverage
    go by it: the build machine's for the tests' files, and one below ALIAS for the rest.
    """

    def __init__(self, folder: str, lines: list[list[str]]) -> None:
        self._lines = lines
        self._real_folder = folder
        self.folder = same_folder(ALIAS, folder)
        root = os.path.join(os.path.dirname(folder), "root")
        self.root = same_folder("".join(self.texts("root")), root)

    def rows(self, key: str) -> list[list[str]]:
        return [line[1:] for line in self._lines if line[0] == key]

    def texts(self, key: str) -> list[str]:
        return [text for row in self.rows(key) for text in row]

    def paths(self, key: str) -> list[str]:
        return [self.locate(path) for path in self.texts(key)]

    def locate(self, path: str) -> str:
        if path.startswith("../root"):
            return self.root + path[len("../root") :]
        return os.path.normpath(os.path.join(self.folder, path))

    def add_editable_finders(self) -> None:
        if self.rows("first-module"):
            sys.meta_path.insert(0, EditableFinder(self, "first-module"))
        if self.rows("module"):
            sys.meta_path.append(EditableFinder(self, "module"))

    def keep_bytecode_out_of_shared_files(self) -> None:
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        usual = loader.set_data

        def set_data(own: object, path: str, data: bytes, **options: object) -> None:
            shared = os.path.realpath(os.path.join(self._real_folder, "system"))
            if not path.startswith((shared + "/", self.folder + "/")):
                usual(own, path, data, **options)

        loader.set_data = set_data

    def pytest_cache_finder(self, usual: Callable[[Path], Path]) -> Callable[[Path], Path]:
        """Wraps pytest's get_cache_dir, so that the packed files' rewritten asserts are kept."""
        cache = os.path.join(self.folder, "compiled")
        old_roots = tuple(root + "/" for root in self.texts("root") if root == self.root)

        def get_cache_dir(file: Path) -> Path:
            # The root has its real path, which is another in each run, if it has no old one.
            is_packed = str(file).startswith((self.folder + "/", *old_roots))
            if is_packed and os.path.isdir(cache) and not sys.pycache_prefix:
                return type(file)(f"{os.path.realpath(cache)}/pytest{file.parent}")
            return usual(file)

        return get_cache_dir


class EditableFinder:
    """Replaces the import hooks of editable installs, from the settings' rows that have `key`."""

    def __init__(self, settings: Settings, key: str) -> None:
        self._locate = settings.locate
        self._places = {name: places for name, *places in settings.rows(key)}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self._places:
            return None
        from importlib.machinery import ModuleSpec
        from importlib.util import spec_from_file_location

        origin, *folders = self._places[name]
        spec = spec_from_file_location(name, self._locate(origin)) if origin else None
        spec = spec or ModuleSpec(name, None)
        if folders or not origin:
            spec.submodule_search_locations = [self._locate(each) for each in folders]
        return spec


def read_settings(folder: str, name: str = "settings") -> Settings:
    with open(os.path.join(folder, name), "rb") as file:
        return Settings(
            folder, [os.fsdecode(line).split("\t") for line in file.read().split(b"\n")]
        )
