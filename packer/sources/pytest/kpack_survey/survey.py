"""The steps of a survey: find the suites, follow their imports, and lay out what they need."""

from __future__ import annotations

import importlib.util
import os
import platform
import re
import shutil
import sys
import zipfile

from .carrying import carry_own_packages, carry_packages, carry_pytest, extension_versions
from .distributions import (
    Distribution,
    DistributionSet,
    Environment,
    normal_name,
    parse_requirement,
    read_requirements,
)
from .embedding import EmbeddedPython
from .imports import Import, Need, quick_scan_imports
from .modules import ModuleTracker, SearchPath, paths_of, resolve_parent
from .options import declared_options
from .protocol import (
    Answer,
    AnswerBuilder,
    Job,
    RefusalError,
    Role,
    Suite,
    files_below,
    is_within,
    read_job,
    walk_package,
)
from .reading import read_command, read_session
from .sessions import Session, find_session, package_base
from .surroundings import coverage_outputs, for_coverage, metadata_files, stale_installs
from .unimported import Unimported

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def is_first_on_path() -> bool:
    """Returns whether `python` or `python3` on PATH is this environment's."""
    folders = {os.path.dirname(shutil.which(name) or "") for name in ("python", "python3")}
    return os.path.realpath(os.path.dirname(sys.executable)) in map(
        os.path.realpath, folders - {""}
    )


class Survey:
    def __init__(
        self, job: Job, launcher_sources: dict[str, bytes], builder: AnswerBuilder
    ) -> None:
        self._job = job
        self._launcher_sources = launcher_sources
        self.builder = builder
        self._modules = ModuleTracker(job)
        self._environment = Environment()
        self._choice = DistributionSet(
            self._environment, for_any_python=not job.embed, wheel_users=job.wheel_users
        )
        self._sessions: list[Session] = []

    def run(self) -> None:
        answer = self.builder.answer
        has_pytest = "pytest" in self._environment.by_name
        for given in self._job.inputs:
            self._sessions += filter(None, [find_session(given, answer.warnings, has_pytest)])
        pytest_files = {file for each in self._sessions for file in each.test_files}
        pytest_files -= {file for each in self._sessions for file in each.scripts}
        commands = [each for each in self._job.commands if each.words[0] not in pytest_files]
        if not self._sessions and not (self._job.embed and commands):
            return
        answer.version = platform.python_version()
        self._check_host_modules()
        self._check_pytest()
        self._modules.projects = self._projects()
        for session in self._sessions:
            read_session(session, self._modules)
        for command in commands if self._job.embed else []:
            read_command(command, self._modules)
        self._modules.add_built_packages()
        named = self._choose_named()
        if self._job.embed:
            self._report_missing()
            self._embed()
        else:
            self._place_local()
            carry_pytest(self.builder, self._environment)
            carry_packages(self.builder, named, self._choice)
            carry_own_packages(self.builder, self._modules, self._environment)
            answer.extension_versions = extension_versions(self._modules)
            # The target's Python writes bytecode beside these, so each run has its own copy.
            for name, source in self._launcher_sources.items():
                self.builder.generate(f"python/kpack/{name}", source)
        answer.links["python/system"] = "system"
        answer.suites = [self._suite_for(session) for session in self._sessions]
        self._note_host_modules()
        chosen = self._choice.chosen.values()
        answer.imports = sorted(self._modules.names.union(*(each.modules for each in chosen)))
        if self._sessions:
            answer.added_flags = [word for each in self._sessions for word in each.words("addopts")]
            logs = (path for each in self._sessions for path in each.lines("log_file"))
            answer.added_flags += (f"--log-file={path}" for path in logs)
            answer.coverage_outputs = sorted(set(coverage_outputs(self._sessions)))
            own_files = self._modules.read.keys() - pytest_files
            answer.options = declared_options(own_files, self._environment)

    def _projects(self) -> list[str]:
        """Returns the top folders of the projects that the suites belong to."""
        editable = (each.source_folder for each in self._environment.by_name.values())
        tops = [each.rootdir for each in self._sessions]
        tops = [top for top in tops if any(os.path.isfile(f"{top}/{n}") for n in PROJECT_FILES)]
        return tops + [
            folder
            for folder in filter(None, editable)
            if any(is_within(each.path, folder) for each in self._sessions)
        ]

    def _check_host_modules(self) -> None:
        for name in self._job.host_modules:
            if not name.isidentifier():
                raise RefusalError(
                    f"--host-module {name} is no top-level module",
                    "give the name up to its first dot",
                )
            if name == "pytest" and self._job.embed:
                raise RefusalError(
                    "pytest cannot be left to the target of a packed Python", "use --python host"
                )

    def _check_pytest(self) -> None:
        if self._sessions and "pytest" not in self._environment.by_name:
            raise RefusalError(
                f"{os.path.relpath(self._sessions[0].path)} has pytest's tests, "
                f"and {sys.executable} has no pytest",
                "install it there with -m pip install pytest, or name another environment with "
                "--python PATH; if these are not to be run, leave them out with --exclude",
            )

    def _choose_named(self) -> list[Distribution]:
        flag = "--python-package"
        wanted = [(parse_requirement(text, flag), flag) for text in self._job.packages]
        wanted += (each for path in self._job.requirement_files for each in read_requirements(path))
        named = []
        for requirement, place in wanted:
            if self._is_bare_module(requirement.text):
                self._modules.add_import(
                    Import(requirement.text, 1, Need.NOTHING), "", SearchPath([], [])
                )
            elif requirement.applies():
                named.append(self._environment.require(requirement, place))
                self._choice.add(named[-1], requirement.extras)
        return named

    def _is_bare_module(self, name: str) -> bool:
        """Returns whether `name` can be imported, and belongs to no distribution."""
        known = self._environment.by_name
        is_provided = normal_name(name) in known or any(
            name in each.modules for each in known.values()
        )
        return name.isidentifier() and not is_provided and bool(importlib.util.find_spec(name))

    def _report_missing(self) -> None:
        missing = sorted(self._modules.missing.items())
        lines = [f"{place} imports {name}" for name, (need, place) in missing if need == Need.ERROR]
        if lines:
            raise RefusalError(
                f"{sys.executable} lacks what the tests import:\n  " + "\n  ".join(lines),
                "install it there, or name another environment with --python PATH; "
                "or leave it to the target with --host-module NAME",
            )
        self.builder.answer.warnings += (
            f"{place} may import {name}, which {sys.executable} lacks, and so will the bundle"
            for name, (_, place) in missing
        )

    def _choose_distributions(self) -> None:
        """Adds distributions and follows their modules, until neither leads to anything new."""
        modules = self._modules
        for each in self._environment.by_name.values():
            if each.programs & modules.programs - {"python", "pip"}:
                self._choice.add(each)
        paths_seen: set[str] = set()
        names_seen: set[str] = set()
        while True:
            installed = modules.installed.items()
            paths = {path: name for name, spec in installed for path in paths_of(spec)}
            paths.update((path, os.path.basename(path).partition(".")[0]) for path in modules.local)
            names: set[str] = set()
            for path in sorted(paths.keys() - paths_seen):
                names |= self._choose_owners(paths[path], resolve_parent(path))
            if "pytest" in self._choice.chosen:
                for plugin in self._environment.pytest_plugins():
                    self._choice.add(plugin)
            for each in self._choice.chosen.values():
                names |= each.unlisted_modules
            if names <= names_seen:
                return
            for name in sorted(names - names_seen):
                modules.add_import(Import(name, 1, Need.NOTHING), "", SearchPath([], []))
            paths_seen.update(paths)
            names_seen.update(names)

    def _choose_owners(self, module: str, path: str) -> set[str]:
        """Chooses the distributions that provide `module` at `path`.

        Returns the names that the module imports if it is installed with no RECORD, since its
        metadata cannot then be trusted to list its requirements.
        """
        owners = self._environment.owners(module, path)
        for owner in owners:
            self._choice.add(owner)
        if any(owner.recorded for owner in owners) or not self._modules.is_in_site(path):
            return set()
        sources = (file for file in files_below(path) if file.endswith(".py"))
        files = (file for file in sources if "/tests/" not in file)
        return {name for file in files for name in quick_scan_imports(file)}

    def _embed(self) -> None:
        # The standard library's sitecustomize holds this machine's settings, and is never packed.
        if "sitecustomize" in sys.modules:
            self._modules.add_import(
                Import("sitecustomize", 1, Need.NOTHING), "", SearchPath([], [])
            )
        self._choose_distributions()
        folders = {os.getcwd(), *(each.rootdir for each in self._sessions)}
        self.builder.answer.warnings += stale_installs(self._modules, folders)
        left = set(self._job.host_modules)
        by_name = sorted(self._choice.chosen.items())
        chosen = [each for _, each in by_name if not each.modules & left]
        for each in chosen:
            self._keep_with_tests(each)
        self._place_local()
        embedding = EmbeddedPython(self.builder, self._modules, self._launcher_sources)
        for each in chosen:
            embedding.add_distribution(each, Role.OWN if each.is_built_here else Role.IMPORTED)
        listed = {name for each in chosen for name in each.modules - each.unlisted_modules}
        for name, spec in sorted(self._modules.installed.items()):
            is_in_site = all(map(self._modules.is_in_site, paths_of(spec)))
            if name not in listed or not is_in_site:
                embedding.add_module(name, spec, Role.IMPORTED if is_in_site else Role.OWN)
        others = Unimported(self._job, self._environment, chosen, self.builder, embedding)
        packed = chosen if self._job.imports_only else chosen + others.pack()
        if self._job.imports_only:
            others.pack_metadata()
        others.pack_shadows()
        embedding.finish(self._files_of_pytest(), imports_only=self._job.imports_only)
        others.list_left_out()

        answer = self.builder.answer
        answer.distributions = [f"{each.name} {each.version}" for each in packed]
        answer.packed_modules = sorted(
            set(self._modules.installed).union(*(each.modules for each in packed))
        )
        answer.is_first_on_path = self._job.is_from_path or is_first_on_path()

    def _files_of_pytest(self) -> set[str]:
        return {file for each in self._sessions for file in each.test_files + each.conftests}

    def _keep_with_tests(self, distribution: Distribution) -> None:
        """Packs all of `distribution` beside the tests, if the tests lie inside its packages."""
        names = {path.partition("/")[0] for path in distribution.recorded} - {"..", "__pycache__"}
        paths = {os.path.join(distribution.folder, name) for name in names}
        inputs = {given.path for given in self._job.inputs}
        if paths & (self._modules.local | inputs):
            self._modules.local |= set(filter(os.path.exists, paths))

    def _place_local(self) -> None:
        answer = self.builder.answer
        local = self._modules.local
        if "coverage" in self._environment.by_name:
            own = [path for path in local if not self._modules.is_in_site(path)]
            taken = [*local, *(given.path for given in self._job.inputs)]
            more = for_coverage(self._sessions, own)
            local.update(path for path in more if not any(is_within(path, each) for each in taken))
        # A package must keep its name, so the root must be above the package's folder.
        bases = list(map(package_base, self._files_of_pytest()))
        fallbacks = self._modules.used_fallbacks - {""}
        parents = list(map(os.path.dirname, local))
        answer.root = os.path.commonpath([self._job.root, *parents, *bases, *fallbacks])
        if self._job.embed:
            self._modules.keep_whole(answer.root)
            parents = list(map(os.path.dirname, local))
        answer.local = sorted(local)
        for path in (each for each in answer.local if not self._modules.is_in_site(each)):
            answer.passed_over += walk_package(path)[1]
        self.builder.set("root", answer.root)
        outside_sites = (each for each in {*parents, *bases} if not self._modules.is_in_site(each))
        answer.files.update(
            (self.builder.local_entry(file), file) for file in metadata_files(outside_sites)
        )
        for folder in sorted(fallbacks & {os.getcwd(), *(each.rootdir for each in self._sessions)}):
            entry = self.builder.local_entry(folder)
            self.builder.set("for-pytest", self.builder.path_from_prefix(entry))

    def _suite_for(self, session: Session) -> Suite:
        """Returns the suite that runs `session`.

        The arguments name the settings file and rootdir, so that pytest does not look above the
        run's tree.
        """
        root = self.builder.answer.root

        def in_run(path: str) -> str:
            return os.path.normpath(os.path.join("${KPACK_ROOT}", os.path.relpath(path, root)))

        rootdir = session.rootdir if is_within(session.rootdir, root) else root
        arguments = ["-c", in_run(session.settings_file) if session.settings_file else os.devnull]
        arguments += [f"--rootdir={in_run(rootdir)}", f"--confcutdir={in_run(rootdir)}"]
        if not session.uses_testpaths:
            arguments.append(in_run(session.path))
        is_as_in_place = is_within(os.getcwd(), root) and is_within(session.path, os.getcwd())
        folder = os.getcwd() if is_as_in_place and not session.uses_testpaths else rootdir
        arguments += (
            f"--ignore={in_run(file)}" for file in session.scripts if file not in session.test_files
        )
        self.builder.answer.also_scripts += map(self.builder.local_entry, session.scripts)
        files = [os.path.relpath(file, root) for file in session.test_files]
        return Suite(session.path, in_run(folder), arguments, files)

    def _note_host_modules(self) -> None:
        answer = self.builder.answer
        outside = self._modules.from_outside
        carried = {name for each in self._choice.chosen.values() for name in each.modules}
        needed = {name for name, need in outside.items() if need == Need.ERROR} - carried
        left = set(self._job.host_modules)
        if not self._job.embed:
            left |= needed - {"pytest", "_pytest"}
        answer.host_modules = sorted(left)
        if self._job.embed and left:
            self.builder.set("host-module", *answer.host_modules)


def main(archive: str, folder: str) -> None:
    with zipfile.ZipFile(archive) as files:
        names = [name for name in files.namelist() if re.fullmatch(r"target/.*\.py", name)]
        launcher_sources = {os.path.basename(name): files.read(name) for name in sorted(names)}
    builder = AnswerBuilder(folder)
    try:
        Survey(read_job(os.path.join(folder, "job.json")), launcher_sources, builder).run()
    except RefusalError as error:
        builder.answer = Answer(problem=str(error), remedy=error.remedy)
    except OSError as error:
        remedy = "make it readable, or mend the environment"
        builder.answer = Answer(problem=str(error), remedy=remedy)
    builder.write()
