"""Which study results/NAME and reports/NAME belong to, and who may write there now."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from boundbench.errors import InputError
from boundbench.jobs.outputs import UNREADABLE
from boundbench.jobs.plan import Plan
from boundbench.jobs.published import MARKER, Marker, check_folders, in_the_way
from boundbench.results.tables import read_provenance
from boundbench.study.load import MOST_BYTES
from boundbench.study.syntax import parse

_OVERRIDES = "\n# Overridden with --config"
_PATIENCE_SECONDS = 0.2  # a second try follows the removal of a dead process's file


def is_claimed(folder: Path) -> bool:
    return (folder / MARKER).is_file()


def check_owner(plan: Plan) -> None:
    """Refuse folders that hold a user's files, or another study's outputs."""
    check_folders([plan.results, plan.reports])
    for folder in (plan.results, plan.reports):
        if not is_claimed(folder) and (found := min(folder.glob("*"), default=None)):
            raise InputError(
                f"{folder} holds files that boundbench did not write, such as {found.name}; "
                "move them, or give the study another `name`"
            )
        owners = _owners(plan, folder)
        if owners and not any(_same_study(owner, _study(plan)) for owner in owners):
            raise InputError(
                f"{folder} belongs to the study {os.path.relpath(owners[0])}; give {plan.file} "
                f"another `name`, or move {plan.results} and {plan.reports} away"
            )


def claim(plan: Plan) -> BaseFileLock:
    """Make the folders this study's, and return the lock, which the caller now holds."""
    check_owner(plan)
    if not is_claimed(plan.results):
        Marker().write(plan.results)
    held = lock(plan)
    for folder in (plan.results, plan.reports):
        study = os.path.relpath(_study(plan), folder.resolve())
        replace(Marker.read(folder), study=study).write(folder)
    return held


class AlreadyRunning(InputError):
    pass


def lock(plan: Plan) -> BaseFileLock:
    """Take the study's lock. The system drops it when its process dies."""
    path = plan.results / "jobs" / "lock"
    check_folders([path.parent])
    for flag in (path, plan.gate):  # boundbench leaves both empty
        if flag.is_symlink() or flag.is_dir() or (flag.exists() and flag.stat().st_size):
            raise in_the_way(flag)
    try:
        return _acquired(FileLock(path, fallback_to_soft=False), plan, "wait or stop it")
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
    # Lustre and some NFS have no locks. This file names its process, and is void once that is gone.
    path = path.with_name("running")
    cure = f"wait or stop it, or delete {path} if it was killed on another machine"
    return _acquired(SoftFileLock(path), plan, cure)


def _acquired(wanted: BaseFileLock, plan: Plan, cure: str) -> BaseFileLock:
    try:
        wanted.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise AlreadyRunning(
            f"the study {plan.name!r} is already running in this folder; {cure}"
        ) from None
    return wanted


@contextmanager
def locked(plan: Plan) -> Iterator[None]:
    held = lock(plan)
    try:
        yield
    finally:
        held.release()


def unused_name(name: str, study: Path) -> str:
    """`name`, or a longer one if results or a study near the new file `study` already have it."""
    folders = {Path(), study.parent, *Path().glob("*/")}
    taken = {path.name for top in ("results", "reports") for path in Path(top).glob("*")}
    taken |= {_name(*found) for folder in folders for found in _studies_in(folder)}
    taken = {other.casefold() for other in taken}  # some file systems ignore case
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(new for new in names if new.casefold() not in taken)


def _study(plan: Plan) -> Path:
    return plan.source.resolve() / Path(plan.file).name


def _owners(plan: Plan, folder: Path) -> list[Path]:
    """The files that can be the folder's study. With none, it was moved, or renamed and edited."""
    if recorded := Marker.read(folder).study:
        path = Path(os.path.normpath(folder.resolve() / recorded))
        if os.path.isfile(path):  # noqa: PTH113 - a folder that cannot be entered is no error
            # If it has taken another `name`, a copy of its old text may carry on here.
            names = {_name(*found) for found in _studies_in(path.parent) if found[0] == path}
            return [path] if plan.name in names else [path, *_as_last_run(plan)]
    return _as_last_run(plan)  # format 1 names no owner, and a study's file may be renamed


def _as_last_run(plan: Plan) -> list[Path]:
    """The files that hold the text of the last run, in the folder that it came from."""
    try:
        provenance = read_provenance(plan.results)
        ran = provenance["study"].partition(_OVERRIDES)[0]
        source = (plan.results / provenance["folder"]).resolve()
    except UNREADABLE:
        return []
    return [path for path, text in _studies_in(source) if text == ran]


def _name(path: Path, text: str) -> str:
    with suppress(InputError):
        return str(parse(text)[1].get("name", path.stem))
    return path.stem


def _studies_in(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(chain(folder.glob("*.yaml"), folder.glob("*.yml"))):
        with suppress(OSError, UnicodeError):
            if path.is_file() and path.stat().st_size <= MOST_BYTES:
                yield path, path.read_text(encoding="utf-8-sig")


def _same_study(one: Path, other: Path) -> bool:
    if _is_default(one) and _is_default(other):
        return True
    # A link in another folder reads other data, since paths are relative to the study.
    return other.exists() and one.samefile(other) and one.parent.samefile(other.parent)


def _is_default(study: Path) -> bool:
    """Every installation and checkout has its own copy of the default study."""
    rules = study.parent.parent / "workflow" / "rules" / "publish.smk"
    return study.match("config/config.yaml") and rules.exists()
