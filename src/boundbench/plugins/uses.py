"""What a plugin can use, each thing under a name that survives a move of the study's folder."""

import os
import re
import resource
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Literal, NamedTuple

from boundbench.errors import raise_if_machine_failed
from boundbench.hashing import digest, file_digest
from boundbench.plugins.owners import is_users

Kind = Literal[
    "file",  # its content
    "rewritten",  # the content in which the job left a file that it had read
    "exists",
    "listing",
    "module",  # where a top-level import leads; for an installed package, to which version
    "variable",  # of the environment
    "plugins",  # the study's list of them
    "limits",  # those of `ulimit`
    "location",  # of the study
    "untracked",  # a server, program or compiled library: what it reads cannot be compared
]
ABSENT = "absent"
STUDY, RUN = "study/", "run/"  # a path's name starts at the study's folder, or the run's, or /
_OUTPUTS = {"results", "reports", ".snakemake", "__pycache__"}
_COMPILED = re.compile(r"\.(so[.\d]*|dylib),")  # a line in a package's list of files
_LIMITS = ("AS", "DATA", "STACK", "NOFILE", "NPROC", "FSIZE")
# As Python set it up, before any plugin, and without the folder of the script that it started.
_SEARCH_PATH = sys.path[0 if sys.flags.safe_path else 1 :]


class Use(NamedTuple):
    """It still holds while it is in one of its states. One that changed under its job has none."""

    kind: Kind
    names: Sequence[str]
    states: Sequence[str]


@dataclass(frozen=True)
class Site:
    """Where a study is now."""

    study: Path
    run: Path  # the folder that holds results/
    plugins: tuple[str, ...] = ()

    def names(self, path: Path) -> list[str]:
        """A path outside the study may be fixed, or may move with the study; so it gets both."""
        if not path.is_absolute():
            return [f"{RUN}{path}"]
        for root in (self.study, self.study.resolve()):
            if path.is_relative_to(root):
                return [f"{STUDY}{path.relative_to(root)}"]
        return [str(path), STUDY + os.path.relpath(path, self.study.resolve())]

    def path(self, name: str) -> Path:
        start, _, rest = name.partition("/")
        return {STUDY: self.study, RUN: self.run}.get(f"{start}/", Path("/")) / rest

    def place(self, name: str) -> Path:
        """The same for every name of one path."""
        return Path(os.path.abspath(self.path(name)))

    def inside(self, name: str) -> str | None:
        """Its path within the study's folder, if it is there."""
        path, root = Path(os.path.normpath(self.path(name))), os.path.normpath(self.study)
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else None

    def states(self, kind: Kind, names: Sequence[str]) -> list[str]:
        match kind:
            case "module":
                return self._module(names[0])
            case "variable":
                return [digest(names[0], os.environ.get(names[0]))]
            case "plugins":
                return [digest(self.plugins)]
            case "limits":
                limits = (getattr(resource, f"RLIMIT_{name}") for name in _LIMITS)
                return [digest(list(map(resource.getrlimit, limits)))]
            case "untracked":
                return []
            case "location":
                return [digest(str(self.study.resolve()))]
        found = {_state(kind, self.path(name)) for name in names} - {ABSENT}
        return [" and ".join(sorted(found)) or ABSENT]

    def _module(self, name: str) -> list[str]:
        editable = [finder for finder in sys.meta_path if "editable" in finder.__module__]
        specs = [finder.find_spec(name, None) for finder in editable]
        spec = PathFinder.find_spec(name, _SEARCH_PATH) or next(filter(None, specs), None)
        if spec is None:
            return [ABSENT]
        origin = spec.origin or next(iter(spec.submodule_search_locations or [""]))
        if is_users(origin):
            return self.names(Path(origin))
        builds = [f"{package} {version} {build}" for package, version, build in installed(name)]
        return [", ".join(builds) or _state("file", Path(origin))]


def _state(kind: Kind, path: Path) -> str:
    try:
        if kind == "listing":
            return digest(sorted(set(os.listdir(path)) - _OUTPUTS))
        if kind != "exists" and path.is_file():
            return file_digest(path)
        shape = "file" if path.is_file() else "folder" if path.is_dir() else "other"
        link = f" through {digest(os.readlink(path))}" if path.is_symlink() else ""
        return shape + link if path.exists() else ABSENT
    except FileNotFoundError, NotADirectoryError:
        return ABSENT
    except (OSError, ValueError) as error:
        raise_if_machine_failed(error)
        return "unreadable"


def installed(module: str) -> list[tuple[str, str, str]]:
    """Each package that provides it: name, version, and a hash that tells two builds apart."""
    return sorted(_identity(at) for at, (_, files) in enumerate(_packages()) if module in files)


def needs_compiled_code(module: str, but: set[str]) -> bool:
    """Whether its package has any, or one that this requires. Those with a module in `but` pass."""
    waiting, seen = [at for at, (_, files) in enumerate(_packages()) if module in files], set()
    while waiting:
        package, files = _packages()[at := waiting.pop()]
        if at in seen or not but.isdisjoint(files):
            continue
        seen.add(at)
        if any(_COMPILED.search(line) for lines in files.values() for line in lines):
            return True
        always = (line for line in package.requires or () if "extra" not in line.partition(";")[2])
        names = set(map(_plain_name, always))
        waiting += [at for at, name in enumerate(_names() if names else ()) if name in names]
    return False


def _plain_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


@cache
def _names() -> list[str]:
    return [_plain_name(package.name or "") for package, _ in _packages()]


@cache
def _packages() -> list[tuple[Distribution, dict[str, list[str]]]]:
    """With the lines of each one's list of files, by top-level module."""
    found = []
    for package in distributions(path=_SEARCH_PATH):
        files: dict[str, list[str]] = {}
        listed = package.read_text("RECORD") or package.read_text("top_level.txt") or ""
        for line in listed.splitlines():
            if not (line.startswith(".") or ".pyc," in line or ".dist-info/" in line):
                files.setdefault(line.partition("/")[0].partition(".")[0], []).append(line)
        found.append((package, files))
    return found


@cache
def _identity(at: int) -> tuple[str, str, str]:
    package, files = _packages()[at]
    about = package.metadata
    return about["Name"], about["Version"], digest(files)[:16]
