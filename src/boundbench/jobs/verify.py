"""`boundbench verify`: recheck stored results with arithmetic alone."""

import math
from itertools import zip_longest
from pathlib import Path
from typing import Any

from boundbench.errors import InputError
from boundbench.experiments import kinds
from boundbench.hashing import code_digest, file_digest
from boundbench.jobs.plan import MEASURING, RESULT, Job, Plan
from boundbench.jobs.stored import recorded_hashes
from boundbench.jobs.task import Task
from boundbench.jobs.used import changed_files, untracked
from boundbench.results.findings import Findings
from boundbench.results.provenance import FORMAT, table_digest
from boundbench.results.records import TABLES, Cells, Record
from boundbench.results.tables import PROVENANCE, lines, read_lines, read_provenance
from boundbench.results.verdicts import VerdictRow

_NEEDED: dict[str, type] = {"name": str, "code": str, "folder": str, "false_alarm": float}
_NEEDED |= {"files": dict, "jobs": list, "tables": dict}


def verify_results(folder: Path, run_plugins: bool = False) -> Findings:
    provenance = _provenance(folder)
    findings = Findings(run_plugins)
    if provenance["code"] != code_digest(""):
        findings.notes.append("another version of boundbench wrote these results")
    plan = Plan(provenance["name"], PROVENANCE, folder / provenance["folder"], folder, {})
    whole = _open_jobs(plan, provenance["jobs"], findings)
    _compare_inputs(plan, provenance["files"], findings)
    for job in plan.of_kind(*MEASURING):
        judge = kinds.module(MEASURING[job.kind], "judge")
        if hasattr(judge, "recheck") and whole.issuperset([job.id, *job.needs]):
            with findings.at(job.title):
                judge.recheck(Task(plan, job), findings)
    if len(plan.jobs) < len(provenance["jobs"]):
        _compare_hashes(folder, provenance, findings)
        return findings
    with findings.at("the jobs' rows"):
        measured, derived = kinds.conclude(map(plan.tables, plan.jobs), provenance["false_alarm"])
        findings.verdicts = len(derived[VerdictRow.table])
        for name, rows in (measured | derived).items():
            with findings.at(path := folder / f"{name}.csv"):
                _compare(TABLES[name], rows, path, exact=name in measured)
                findings.tables += 1
    return findings


def _provenance(folder: Path) -> dict[str, Any]:
    try:
        provenance = read_provenance(folder)
    except OSError, ValueError:
        raise InputError(
            f"{folder} has no readable {PROVENANCE}; name a finished study's results/NAME"
        ) from None
    entries = provenance if isinstance(provenance, dict) else {}
    whole = all(isinstance(entries.get(key), kind) for key, kind in _NEEDED.items())
    if not whole or entries.get("format") != FORMAT:
        raise InputError(f"{folder / PROVENANCE} is not in format {FORMAT}; run the study again")
    return provenance


def _open_jobs(plan: Plan, job_ids: list[str], findings: Findings) -> set[str]:
    """Add to `plan` each job that can be read, and return those that have all their files."""
    if not (stored := plan.results / "jobs").is_dir():
        findings.missing.append(f"{stored}, which holds the certificates and each job's own rows")
        return set()
    whole = set()
    for job_id in job_ids:
        if not (folder := plan.folder(job_id)).exists():
            findings.missing.append(str(folder))
            continue
        with findings.at(folder / RESULT):
            result = plan.result(job_id)
            plan.jobs[job_id] = Job(**result["job"])
            hashes = (recorded_hashes(folder) or {}) | result["hashes"]
            for name, expected in hashes.items():
                with findings.at(folder / name):
                    if file_digest(folder / name) != expected:
                        raise InputError("this file has been altered")
            if all((folder / name).exists() for name in hashes):
                whole.add(job_id)
    return whole


def _compare_inputs(plan: Plan, listed: dict[str, str], findings: Findings) -> None:
    """Compare the data files, the plugins and all that the plugins read."""
    differing: list[str] = []
    absent: list[str] = []
    with findings.at("the record of what plugins read"):
        differing, absent = changed_files(plan, plan.jobs.values())
        if readers := untracked(plan):
            findings.notes.append(f"what the plugins read through {readers} was not compared")
    for name, expected in listed.items():
        with findings.at(name):
            if not (path := plan.user_file(name)).is_file():
                absent.append(name)
            elif file_digest(path) != expected:
                differing.append(name)
    for name in sorted(set(absent)):
        findings.notes.append(f"{name} is not beside the study, so it was not compared")
    for name in sorted(set(differing)):
        findings.faults.append(f"{name}: this is not the file that the study read")


def _compare_hashes(folder: Path, provenance: dict[str, Any], findings: Findings) -> None:
    """Without the rows of every job, a table can only be held against its recorded hash."""
    if not (hashes := provenance.get("hashes", {})):
        findings.notes.append("these results record no hashes of their tables, so none was checked")
    for name in provenance["tables"]:
        with findings.at(path := folder / f"{name}.csv"):
            found = table_digest(path)
            if found != hashes.get(name, found):
                raise InputError("this table has been altered")
            findings.tables += name in hashes


def _compare(record: type[Record], rows: list[Cells], path: Path, exact: bool) -> None:
    """Hold a table against the one that the jobs' own rows, judged again, give.

    What is computed again here is not `exact`, since a logarithm may round differently.
    """
    stored = next(read_lines(path), [])
    # An earlier release had fewer columns, and left out some that were empty.
    filled = {key for row in rows for key, cell in row.items() if cell not in (None, "")}
    needed = {*stored, *filled.difference(record.added)}
    header = [column for column in record.columns if column in needed]
    pairs = zip_longest(lines(header, rows), read_lines(path))
    for number, (right, found) in enumerate(pairs, start=1):
        if right is None or found is None:
            raise InputError(f"row {number} is {'missing' if right else 'one too many'}")
        for column, expected, cell in zip_longest(header, right, found):
            if cell != expected and (exact or not _close(cell, expected)):
                raise InputError(f"row {number}, column {column}: {cell!r} should be {expected!r}")


def _close(cell: str, expected: str) -> bool:
    try:
        return math.isclose(float(cell), float(expected), rel_tol=1e-12)
    except TypeError, ValueError:
        return False
