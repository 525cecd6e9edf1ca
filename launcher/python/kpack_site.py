"""Makes the packed interpreter behave as on the build machine. A .pth file imports this module."""

from __future__ import annotations

import os
import site
import sys

from kpack_settings import HOST_PREFIX, read_settings, same_folder

TYPE_CHECKING = False  # Importing typing would take longer than the rest of this module.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec

real_prefix = sys.prefix
settings = read_settings(real_prefix)


def restore_host_variables() -> None:
    """Restores the PYTHON* variables, which the audit module hid by renaming them pYTHON*."""
    for name in [name for name in os.environ if name.startswith("pYTHON")]:
        os.environ["P" + name[1:]] = os.environ.pop(name)


def host_path() -> list[str]:
    folders = os.environ.get(HOST_PREFIX + "PYTHONPATH", "").split(os.pathsep)
    return [os.path.abspath(folder) for folder in folders if folder]


def path_of_host_python() -> list[str]:
    import shutil
    import subprocess

    ours = os.path.join(real_prefix, "bin")
    folders = [each for each in os.get_exec_path() if same_folder(ours, each) != ours]
    python = shutil.which(os.environ.get("KPACK_PYTHON") or "python3", path=":".join(folders))
    if python is None:
        return []
    script = "import sys; print(*sys.path[1:], sep='\\n')"
    answer = subprocess.run([python, "-c", script], stdout=subprocess.PIPE, check=False)
    return os.fsdecode(answer.stdout).splitlines()


class HostModuleFinder:
    """Finds on the target the modules named by --host-module, and the modules that they import."""

    def __init__(self) -> None:
        self._host_sys_path: list[str] | None = None
        self._found: tuple[str, ...] = ()  # The paths of the host modules found so far.

    def _is_importer_a_host_module(self) -> bool:
        frame = sys._getframe(2)
        while frame.f_back is not None and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        return frame.f_code.co_filename.startswith(self._found)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        from importlib.machinery import PathFinder

        if path is not None or not (
            name in settings.texts("host-module") or self._is_importer_a_host_module()
        ):
            return None
        spec = PathFinder.find_spec(name, host_path())
        if spec is None and self._host_sys_path is None:
            self._host_sys_path = []  # Prevents recursion, since the next call imports modules.
            self._host_sys_path = path_of_host_python()
        spec = spec or PathFinder.find_spec(name, self._host_sys_path or [])
        if spec is not None:
            self._found += tuple(spec.submodule_search_locations or [str(spec.origin)])
        return spec


class LeftOutFinder:
    """Fails a test that imports a module which the build machine has, and the bundle lacks."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        for module, owner in settings.rows("left-out"):
            if module == name:
                # The redirector tells the runner of any look into a placeholder.
                os.path.exists(os.path.join(real_prefix, "modules", owner, name))


def use_packed_search_path() -> None:
    """Gives sys.path the build machine's order, after any folders that a test has chosen."""
    # The host's PYTHONPATH is not hidden if a test has added to it.
    chosen = [each for each in sys.path if not each.startswith(real_prefix + "/")]
    sys.path[:] = [each for each in chosen if each not in host_path()] + settings.paths("path")
    sys.prefix = sys.exec_prefix = settings.folder
    sys.base_prefix = sys.base_exec_prefix = os.path.join(settings.folder, "base")
    folders = settings.paths("site")
    for folder in folders:
        site.addsitedir(folder)
    # GPU libraries' wheels look for one another in the folders that site.getsitepackages() returns.
    original = site.getsitepackages

    def getsitepackages(prefixes: list[str] | None = None) -> list[str]:
        return original([sys.prefix]) + folders if prefixes is None else original(prefixes)

    vars(site)["getsitepackages"] = getsitepackages
    # The site module goes on after this one, and must see that its folders are on sys.path already.
    add_packages = vars(site)["addsitepackages"]
    vars(site)["addsitepackages"] = lambda _, *rest: add_packages(set(sys.path), *rest)


def find_packed_library(name: str) -> str | None:
    """Returns the file name of the packed library `name`, or None.

    ctypes.util.find_library tries this first, since it would otherwise ask only the host's ldconfig
    and compiler.
    """
    names = read_settings(real_prefix, "libraries").texts("library")
    start = f"lib{name}.so"
    return next((each for each in names if each == start or each.startswith(start + ".")), None)


def host_certificates() -> str | None:
    """Returns the host's CA file, for an OpenSSL whose default is a build machine's path."""
    files = (
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
    )
    return next(filter(os.path.isfile, files), None)


restore_host_variables()
use_packed_search_path()
settings.keep_bytecode_out_of_shared_files()
settings.add_editable_finders()
if settings.rows("host-module"):
    sys.meta_path.append(HostModuleFinder())
sys.meta_path.append(LeftOutFinder)
vars(sys)["_base_executable"] = os.path.realpath(sys.executable)  # The venv module reads this.
