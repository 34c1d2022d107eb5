"""What a job's plugins used. Only running them shows it, so it cannot be hashed into a key.

A job that runs plugins stores it instead. The planner takes up a stored job whose record still
holds; if there is none, it makes a key that is new to the results, so all that follows is redone.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from boundbench.hashing import digest
from boundbench.jobs.plan import Job, Plan, job_id
from boundbench.plugins.uses import ABSENT, Site, Use, installed

USED = "used.json"
_HASH = re.compile("[0-9a-f]{64}")
# A key ends in digits that tell apart the stored versions of a job. The first of them number the
# runs that had untracked jobs, so that the latest is known in a copy of the folder too.
_RUN_DIGITS, _OWN_DIGITS = 5, 13


def site_of(plan: Plan, plugins: Iterable[str] = ()) -> Site:
    run = Path(os.path.normpath(plan.results.absolute())).parent.parent
    return Site(plan.source.absolute(), run, tuple(plugins))


def write_record(uses: list[Use], folder: Path) -> None:
    (folder / USED).write_text(json.dumps(uses), encoding="utf-8")


def _record(folder: Path) -> list[Use]:
    return [Use(*entry) for entry in json.loads((folder / USED).read_text(encoding="utf-8"))]


class StoredJobs:
    def __init__(self, plan: Plan, plugins: Iterable[str], reuse_untracked: bool = False) -> None:
        self._states, self._records = cache(site_of(plan, plugins).states), records(plan)
        runs = {
            name: int(name[-_OWN_DIGITS:][:_RUN_DIGITS], 16)
            for name, uses in self._records.items()
            if any(use.kind == "untracked" for use in uses)
        }
        run = max(runs.values(), default=0) + (not reuse_untracked)
        self._run = f"{run:0{_RUN_DIGITS}x}"
        self._outdated = {name for name in runs if runs[name] != run}
        found = sorted(f"{p.parent.name}/{p.name}" for p in plan.results.glob("jobs/*/[!.]*"))
        self._endings = defaultdict(list)
        for name in found:
            self._endings[name[:-_OWN_DIGITS]].append(name[-_OWN_DIGITS:])
        # No stored table can have been built on an ending that depends on that table being there.
        self._built = digest([name for name in found if name.startswith(("tables/", "report/"))])

    def key(self, kind: str, name: str, known: str) -> str:
        """The whole key of a job, from the hash of what is known before it runs."""
        stem = job_id(kind, name, known)
        current = (end for end in self._endings[stem] if self._holds(stem + end))
        new = self._run + digest(self._endings[stem], self._built)
        return known + next(current, new[:_OWN_DIGITS])

    def _holds(self, stored: str) -> bool:
        if stored in self._outdated or (uses := self._records.get(stored)) is None:
            return False
        return all(
            {*use.states} & {*self._states(use.kind, tuple(use.names))}
            for use in uses
            if use.kind != "untracked"
        )


def records(plan: Plan) -> dict[str, list[Use]]:
    """Those of all stored jobs, by id. Jobs stored by an earlier release have none."""
    found = {}
    for path in plan.results.glob(f"jobs/*/[!.]*{'[0-9a-f]' * _OWN_DIGITS}/{USED}"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            found[f"{path.parent.parent.name}/{path.parent.name}"] = _record(path.parent)
    return found


def _uses(plan: Plan, jobs: Iterable[Job], kind: str) -> Iterator[Use]:
    """Those behind some result, each once."""
    folders = [plan.folder(job.id) for job in jobs if job.plugins and job.kind != "check"]
    stored = [_record(folder) for folder in folders if (folder / USED).exists()]
    distinct = {repr(use): use for uses in stored for use in uses if use.kind == kind}
    return (distinct[key] for key in sorted(distinct))


def untracked(plan: Plan) -> str:
    """What the finished jobs' plugins used that cannot be compared, such as "h5py, a server"."""
    return ", ".join(use.names[0] for use in _uses(plan, plan.jobs.values(), "untracked"))


def changed_files(plan: Plan, jobs: Iterable[Job]) -> tuple[list[str], list[str]]:
    """Of the files that these jobs' plugins read: those that now differ, and those now missing."""
    site = site_of(plan)
    differing, missing = set[str](), set[str]()
    for use in _uses(plan, jobs, "file"):
        if use.states and (now := site.states("file", use.names)) != use.states:
            name = site.inside(use.names[0]) or str(site.path(use.names[0]))
            (missing if now == [ABSENT] else differing).add(name)
    return sorted(differing), sorted(missing)


def with_plugins(origin: dict[str, Any], plan: Plan) -> dict[str, Any]:
    """Add what the plugins used to a study's provenance.

    That is passed around, so it names no file outside the study's folder, and no hidden file.
    """
    site, jobs = site_of(plan), plan.jobs.values()
    files = {}
    for use in _uses(plan, jobs, "file"):
        name = site.inside(use.names[0])
        if name and "/." not in f"/{name}" and _HASH.fullmatch("".join(use.states)):
            files[name] = use.states[0]
    modules = {use.names[0] for use in _uses(plan, jobs, "module")}
    packages = {name: version for module in modules for name, version, _ in installed(module)}
    imported = {"imported": dict(sorted(packages.items()))} if packages else {}
    return origin | {"files": files | origin["files"]} | imported
