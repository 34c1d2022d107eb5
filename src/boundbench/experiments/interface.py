"""What a kind of experiment provides, and what it is handed. Functions in brackets are optional.

spec.py     `Keys`, a subclass of `Settings` with the kind's keys of the study file. Wherever
            one is called `data`, it must name datasets of the study
records.py  a `Record` for the rows of each of its tables
plan.py     `jobs(study, sizes)` yields each `JobSpec`; [`needs(question)`] each `Need` of
            `bb.plan`; [`choices()`] maps keys to the names, or text, that `boundbench list` shows
measure.py  `run(task, folder)` yields records; [`check(task)`] refuses bad input beforehand
judge.py    `judge(tables, false_alarm)` yields verdicts, and any other rows that follow from the
            tables; [`recheck(task, findings)`] proves one job's witnesses again
report.py   `chapter(tables)` returns the kind's part of the report

A job's result depends on the modules that it imports. So measuring imports neither of the last two.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from boundbench.errors import InputError

if TYPE_CHECKING:
    from boundbench.data.dataset import Dataset
    from boundbench.plugins.faults import Crash
    from boundbench.results.records import Tables

NUMBERS_A_SECOND = 1e9  # work is counted in numbers touched
_INTERPRETER_MEGABYTES = 700


class Size(NamedTuple):
    """Of a dataset, estimated without loading it."""

    rows: int = 1
    features: int = 100
    stored: int = 100

    @property
    def stored_per_row(self) -> int:
        return self.stored // max(1, self.rows)

    def megabytes(self, copies: float) -> int:
        """For a job that holds this many copies of the data, and a few vectors."""
        each = 8 if self.stored >= self.rows * self.features else 12
        data = copies * each * self.stored + 64 * (self.rows + self.features)
        return _INTERPRETER_MEGABYTES + math.ceil(data / 1e6)


type Sizes = Mapping[str | None, Size]  # by dataset; None stands for no data


@dataclass(frozen=True)
class JobSpec:
    """A job that a kind asks for."""

    rule: str
    name: str
    spec: Mapping[str, object]  # all that it reads of the study, apart from the seed
    work: float
    megabytes: int
    data: Sequence[str | None] = ()  # the datasets that it opens
    after: Sequence[JobSpec] = ()  # earlier jobs whose results it reads
    files: Sequence[Path] = ()  # the user's files that it reads itself
    functions: Sequence[str] = ()  # those that it calls, which plugins must define
    rows: int = 0  # of tables, if there are enough to slow the report
    effort: float = 1.0  # a factor on the work, which only decides what starts first


class Task(Protocol):
    """A job as it runs, or as `verify` finds it."""

    name: str
    seed: int
    spec: dict[str, Any]  # that of its `JobSpec`, as JSON values
    plugins: list[str]  # the files that it loads
    source: Path  # what the study's paths are relative to
    folder: Path  # where its files are, once it has finished
    crash: Crash | None  # if a plugin killed the first try: report that, and do not call it again

    def load_plugins(self) -> None: ...
    def check_files(self) -> None: ...
    def tables(self) -> Tables:
        """The finished job's rows."""

    def earlier(self) -> Sequence[Task]:
        """The jobs that its `JobSpec` comes after."""

    def datasets(self) -> Mapping[str, Dataset]: ...


def refuse_beyond(estimate: float, most: int, unit: str, cure: str) -> None:
    if estimate > most:
        raise InputError(f"about {estimate:,.0f} {unit} are beyond the limit of {most:,}; {cure}")
