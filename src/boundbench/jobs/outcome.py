"""How a run ended: what to tell the user, and the exit code."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boundbench.errors import InputError
from boundbench.jobs.failures import cause, ending, own_lines
from boundbench.jobs.plan import MEASURING, Plan
from boundbench.jobs.used import untracked
from boundbench.results.records import Remark, grouped
from boundbench.results.tables import read_provenance, read_table
from boundbench.results.verdicts import VerdictRow

CRASH, BAD_INPUT, REFUTED = 1, 2, 3
_RESUME = "Finished jobs are kept; run it again to resume."
STOPPED = 130, f"Interrupted. {_RESUME}"
REFUSAL = "\nBad input: "  # in a job's log, before the message
VERDICTS = "verdicts"  # the last job, which has no output and so runs every time
_FAILED = "The study fails on"
_MOST_LINES = 10


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn bad input, or a disk that is full or read-only, into one line and an exit code."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else CRASH)


def summarise(plan: Plan) -> int:
    tables = read_provenance(plan.results)["tables"]
    rows = list(
        map(VerdictRow.parse, read_table(plan.results / "verdicts.csv", tables["verdicts"]))
    )
    claims = [row for row in rows if not row.control]
    vacuous = Counter(_word(row) for row in claims if row.vacuous)
    counts = [
        f"{number} {word} ({vacuous[word]} vacuous)" if vacuous[word] else f"{number} {word}"
        for word, number in Counter(map(_word, claims)).most_common()
    ]
    if controls := [row for row in rows if row.control]:
        caught = sum(not row.alarming for row in controls)
        counts.append(f"{caught} of {len(controls)} controls refuted, as they should be")
    print(f"Verdicts: {', '.join(counts) or 'none'}.")
    if Remark.table in tables:
        _print_remarks(plan, tables[Remark.table])
    _print_costs(rows)
    if readers := untracked(plan):
        print(
            f"What the plugins read through {readers} cannot be compared, so their jobs run every "
            "time unless the study has `reuse_untracked: true`."
        )
    alarms = [row for row in rows if row.alarming]
    doubts = [row for row in rows if row.verdict == "premise_failed" and not row.alarming]
    for heading, listed in (("Premises that do not hold", doubts), (_FAILED, alarms)):
        if listed:
            print(f"{heading}:")
        for row in listed[:_MOST_LINES]:
            note = f" ({row.note})" if row.note else ""
            print(f"  {_word(row)}: {row.claim} for {row.subject}{note}")
            for log in _logs(plan, row)[:1] if row.fault else ():
                print(f"    traceback: {log}")
        if len(listed) > _MOST_LINES:
            print(f"  and {len(listed) - _MOST_LINES} more, in verdicts.csv")
    print(f"Reports: {plan.reports / 'report.html'}, {plan.reports / 'report.pdf'}")
    print(f"Tables:  {plan.results}")
    return REFUTED if alarms else 0


def _print_remarks(plan: Plan, text_columns: list[str]) -> None:
    rows = map(Remark.parse, read_table(plan.results / "remarks.csv", text_columns))
    for finding, alike in grouped(rows, "finding").items():
        names = [row.subject for row in alike[:_MOST_LINES]]
        more = f" and {len(alike) - len(names)} more" if len(alike) > len(names) else ""
        print(f"Note on {', '.join(names)}{more}: {finding}.")


def _print_costs(rows: list[VerdictRow]) -> None:
    """A bound in steps says less of a solver whose steps hide several calls of the oracle."""
    dear = sorted((row for row in rows if row.cost), key=lambda row: row.steps or 0)
    longest = {row.solver: row for row in dear}
    if longest:
        print("Steps that cost more than one call or row:")
    for _, row in sorted(longest.items()):
        print(f"  {row.curve}: {row.cost}")


def _logs(plan: Plan, row: VerdictRow) -> list[Path]:
    """Those with a traceback, of the job or the shards that measured this row."""
    name = re.escape(".".join(filter(None, [row.experiment, row.solver])))
    jobs = [job for job in plan.of_kind(*MEASURING) if re.fullmatch(rf"{name}(\.\d+)?", job.name)]
    return [log for job in jobs if "(most recent call" in ending(log := plan.log(job.id))]


def _word(row: VerdictRow) -> str:
    return "a control survived" if row.control else "fault" if row.fault else row.verdict


def conclude(plan: Plan, succeeded: bool) -> tuple[int, str]:
    """Logs are cleared as a run starts, so a job with a log and no folder has just failed."""
    summary = own_lines(plan.log(VERDICTS))
    if succeeded or _FAILED in summary:
        return (0 if succeeded else REFUTED), summary
    unfinished = [job for job in plan.jobs.values() if not plan.is_done(job)]
    failed = [(job, log) for job in unfinished if (log := plan.log(job.id)).exists()]
    for _, log in failed:
        if REFUSAL in (text := own_lines(log)):
            return BAD_INPUT, f"error: {plan.file}: {text.rpartition(REFUSAL)[2]}"
    count = {0: "the run stopped", 1: "1 job failed"}.get(len(failed), f"{len(failed)} jobs failed")
    lines = [f"error: {count}. {_RESUME}"]
    for job, log in failed[:_MOST_LINES]:
        lines += [f"  {job.kind} {job.name}: {cause(log, job.kind)}", f"    {log}"]
    if len(failed) > _MOST_LINES:
        lines.append(f"  and {len(failed) - _MOST_LINES} more")
    return CRASH, "\n".join([*lines, summary]).rstrip()
