"""`boundbench clean`: the one way to delete finished jobs."""

from pathlib import Path

from boundbench.jobs.outputs import UNREADABLE, remove_scratch
from boundbench.jobs.ownership import check_owner, is_claimed, locked
from boundbench.jobs.plan import Job, Plan
from boundbench.jobs.planner import make_plan
from boundbench.jobs.published import Marker
from boundbench.jobs.stored import discard, files_by_author, stored_jobs
from boundbench.study.load import load_study


def clean(study: Path, dry_run: bool = False) -> str:
    """Delete the stored jobs that `study` no longer names, and return an account of it."""
    plan = make_plan(load_study(study), as_last_run=True)
    check_owner(plan)
    if not is_claimed(plan.results):
        return f"Nothing to delete: {plan.results} holds no results."
    with locked(plan):
        if not dry_run:
            remove_scratch(plan.results, plan.reports)
        return "\n".join(_delete(plan, dry_run))


def _is_job(plan: Plan, job_id: str) -> bool:
    """Whether a job wrote this folder. A user's copy of one has another name than its record."""
    try:
        return Job(**plan.result(job_id)["job"]).id == job_id
    except UNREADABLE:
        return False


def _delete(plan: Plan, dry_run: bool) -> list[str]:
    deleted = "Would delete" if dry_run else "Deleted"
    stored = stored_jobs(plan.results)
    old = {key: stored[key] for key in stored if key not in plan.jobs and _is_job(plan, key)}
    said, size = [], 0
    for job_id, folder in old.items():
        ours, theirs = files_by_author(folder)
        size += sum(file.lstat().st_size for file in ours)
        said.append(f"{deleted} {folder}")
        said += [f"  but kept {file}, which boundbench did not write" for file in theirs]
        if not dry_run:
            discard(folder)
            if plan.log(job_id).is_file():
                plan.log(job_id).unlink()
    kept = len(stored.keys() & plan.jobs.keys())
    if not old:
        return [f"Nothing to delete: {plan.file} names every job in {plan.results}."]
    said.append(
        f"{deleted} {len(old)} of {len(old) + kept} jobs, {size / 1e6:,.1f} MB. "
        f"{plan.file} names the others."
    )
    if Marker.read(plan.results).job != plan.only("tables").id:
        said.append("The tables are from another version of the study; run it before you verify.")
    return said
