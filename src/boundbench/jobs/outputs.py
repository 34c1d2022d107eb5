"""Write outputs so that they appear whole or not at all, and never over a user's file."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boundbench.errors import InputError
from boundbench.hashing import file_digest
from boundbench.jobs.plan import Plan

_MARKER = ".boundbench"  # marks a folder as ours, and lists the files published in it


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """Unlike a folder from tempfile, this one is as readable to others as the umask says."""
    folder = parent / f".partial.{uuid.uuid4().hex}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def files_in(folder: Path) -> list[str]:
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def hashes(folder: Path) -> dict[str, str]:
    return {name: file_digest(folder / name) for name in files_in(folder)}


def claim(folder: Path) -> None:
    if not (folder / _MARKER).exists():
        if folder.is_file() or (folder.exists() and any(folder.iterdir())):
            raise InputError(
                f"{folder} holds files that boundbench did not write; "
                "move them, or give the study another `name`"
            )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()


@contextmanager
def publishing(plan: Plan, kind: str, folder: Path) -> Iterator[Path]:
    """Give a folder to write in, whose files then replace those published in `folder` before."""
    # The published files have fixed names, so no other key may go on standing for them.
    for earlier in plan.folder(kind).glob("[!.]*"):
        shutil.rmtree(earlier)
    with scratch(folder) as draft:
        yield draft
        marker, names = folder / _MARKER, files_in(draft)
        before = json.loads(marker.read_text(encoding="utf-8") or "[]") if marker.exists() else []
        for name in set(before) & set(files_in(folder)) - set(names):
            (folder / name).unlink()
        write_text(marker, json.dumps(names))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)


def prune(plan: Plan) -> None:
    """Remove what earlier versions of the study, and killed jobs, left behind."""
    wanted = {plan.folder(job_id) for job_id in plan.jobs}
    partial = [*plan.results.glob(".partial.*"), *plan.reports.glob(".partial.*")]
    for folder in {*plan.results.glob("jobs/*/*"), *partial} - wanted:
        shutil.rmtree(folder, ignore_errors=True)
    kept = {plan.path, *map(plan.log, plan.jobs)}
    for file in {*plan.results.glob("logs/*/*"), *plan.path.parent.glob("*.json")} - kept:
        file.unlink(missing_ok=True)
