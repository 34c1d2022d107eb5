"""Keep a study's outputs no more readable than its data.

Not only the stored copies reveal rows: so do dual points, margins, thresholds, figures and the
cells that an error quotes. So the whole of results/NAME and reports/NAME is closed alike.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from boundbench.errors import InputError
from boundbench.jobs.outputs import UNREADABLE
from boundbench.jobs.ownership import is_claimed
from boundbench.jobs.plan import Plan
from boundbench.jobs.published import Marker
from boundbench.jobs.stored import files_by_author, stored_jobs
from boundbench.jobs.used import records, site_of

_CODE = (".py", ".so")  # of which results hold no more than a traceback's lines


def protect(plan: Plan) -> None:
    """Take away each permission that a data file lacks. None is ever given back."""
    for folder, groups in _close_folders(plan, _sources(plan)).items():
        # The folder's mode is what protects. The files' own modes go with them into copies.
        for file in _files(plan, folder):
            with suppress(OSError):
                _close(file, groups)


def protect_from(plan: Plan, path: Path | None) -> None:
    """Call this before a plugin reads `path`, since it may print rows into its log at once."""
    _close_folders(plan, _existing([path], but=_CODE) if path else {None})


def _close_folders(plan: Plan, sources: Iterable[Path | None]) -> dict[Path, set[int | None]]:
    closed = {}
    for folder in filter(is_claimed, (plan.results, plan.reports)):
        groups = {group for source in sources for group in _barriers(source, folder)}
        if not groups:
            continue
        try:
            _close(folder, groups)
        except OSError as error:
            raise InputError(
                f"{folder} is open to users who cannot read the study's data, and cannot be "
                f"closed ({error.strerror}); run the study in a folder of your own"
            ) from None
        closed[folder] = groups
    return closed


def _sources(plan: Plan) -> set[Path | None]:
    """The study's data files, those whose copies are still stored, and all that plugins read."""
    names = {name for job in plan.of_kind("dataset") for name in job.files}
    for folder in plan.results.glob("jobs/dataset/*"):
        with suppress(*UNREADABLE):
            names.update(plan.result(f"dataset/{folder.name}")["job"]["files"])
    site, uses = site_of(plan), [use for record in records(plan).values() for use in record]
    read = {use.names[0] for use in uses if use.kind in ("file", "rewritten")}
    known = _existing(map(plan.user_file, names)) | _existing(map(site.path, read), but=_CODE)
    return known | {None for use in uses if use.kind == "untracked"}


def _existing(paths: Iterable[Path], but: tuple[str, ...] = ()) -> set[Path]:
    files = filter(os.path.isfile, paths)  # a folder that cannot be entered is no error
    return {path.resolve() for path in files if path.suffix not in but}


def _barriers(source: Path | None, copy: Path) -> Iterator[int | None]:
    """For the file, and each folder above it, that keeps someone out: the group it lets in."""
    if source is None:  # it is not known, so it may be the owner's alone
        yield None
        return
    shared = set(copy.resolve().parents)  # these guard the copy as well
    for path in (source, *(folder for folder in source.parents if folder not in shared)):
        status = path.stat()
        group, others = (
            (stat.S_IRGRP, stat.S_IROTH) if path == source else (stat.S_IXGRP, stat.S_IXOTH)
        )
        if not (status.st_mode & group and status.st_mode & others):
            yield status.st_gid if status.st_mode & group and not _has_acl(path) else None


def _has_acl(path: Path) -> bool:
    """With an access control list, the group's bits do not say who may read."""
    with suppress(OSError, AttributeError):  # only Linux has listxattr
        return "system.posix_acl_access" in os.listxattr(path)
    return False


def _close(path: Path, groups: set[int | None]) -> None:
    status = path.stat()
    same_group = groups == {status.st_gid} and not _has_acl(path)
    excess = stat.S_IRWXO if same_group else stat.S_IRWXO | stat.S_IRWXG
    if status.st_mode & excess:
        path.chmod(stat.S_IMODE(status.st_mode) & ~excess)


def _files(plan: Plan, folder: Path) -> list[Path]:
    files = [folder / name for name in Marker.read(folder).files]
    for job_id, stored in stored_jobs(folder).items():
        files += [*files_by_author(stored)[0], plan.log(job_id)]
    return [file for file in files if not file.is_symlink()]
