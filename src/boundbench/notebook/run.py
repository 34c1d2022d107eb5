"""`bb.run`: `boundbench run` in a child process.

Snakemake takes over its process's event loop, signals and logging, which a notebook needs itself.
"""

import hashlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import yaml

from boundbench.errors import InputError, count
from boundbench.jobs.outcome import BAD_INPUT, REFUTED, STOPPED
from boundbench.study.load import load_study
from boundbench.study.results import Results

_PROGRESS = re.compile(r"\[\d+/\d+\] ")
_MOST_LEVELS = 50
_OWN_PROCESSES = (
    "a study's jobs are processes of their own, so save data and code as files, and name them "
    "under `datasets` and `plugins`"
)


def run(study: str | os.PathLike[str] | Mapping[str, object], cores: int | None = None) -> Results:
    """Run a study, as `boundbench run` does, into results/NAME and reports/NAME.

    Args:
        study: The path of a study file; or a mapping with the same keys, whose paths start at the
            current folder. A mapping with no `name` is named after its contents.
        cores: How many to use; all by default.

    Returns:
        Its tables and figures, even if a claim was refuted. Bad input raises `bb.InputError`, and
        a job that crashed `RuntimeError`.
    """
    flags = [] if cores is None else ["--cores", str(count("cores", cores))]
    if isinstance(study, str | os.PathLike):
        return _run_file(Path(study), flags)
    if not isinstance(study, Mapping):
        raise InputError("run takes the path of a study file, or a dict with the same keys")
    # The file stands here, since a study's paths are relative to it.
    with NamedTemporaryFile("w", encoding="utf-8", dir=".", prefix=".", suffix=".yaml") as file:
        file.write(_as_yaml(study))
        file.flush()
        path = Path(Path(file.name).name)
        try:
            return _run_file(path, flags)
        except InputError as error:
            place = rf"{re.escape(str(path))}(: line \d+)?"
            raise InputError(re.sub(place, "the study", str(error))) from None


def _as_yaml(study: Mapping[str, object]) -> str:
    text = yaml.safe_dump(_plain(study, ()), sort_keys=False, allow_unicode=True)
    if "name" in study:
        return text
    return f"name: study-{hashlib.sha256(text.encode()).hexdigest()[:8]}\n{text}"


def _plain(value: object, keys: tuple[str, ...]) -> object:
    """The same value, in the types that YAML has."""
    if len(keys) > _MOST_LEVELS:
        raise InputError(f"the study: {keys[0]} is nested more than {_MOST_LEVELS} levels deep")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or type(value) in (bool, int, float):
        return value
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        if any(isinstance(key, tuple) for key in value):
            raise InputError(f"the study: a key in {'.'.join(keys) or 'it'} is a tuple; use a name")
        return {_plain(k, keys): _plain(entry, (*keys, str(k))) for k, entry in value.items()}
    if isinstance(value, Sequence):
        return [_plain(entry, (*keys, str(at))) for at, entry in enumerate(value)]
    kind = type(value).__name__
    raise InputError(f"the study: {'.'.join(keys)} cannot be a {kind}; {_OWN_PROCESSES}")


def _run_file(path: Path, flags: list[str]) -> Results:
    name = load_study(path).study.name
    # Jupyter names a backend that draws into the notebook.
    environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "boundbench", "run", f"--configfile={path}", *flags],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
        errors="replace",
    )
    with child:
        try:
            complaint = _relay(child)
        except KeyboardInterrupt:
            _interrupt(child)
            raise
    if child.returncode in (0, REFUTED):
        return Results(Path("results", name))
    if child.returncode == BAD_INPUT:
        raise InputError(complaint + _hint(complaint))
    if child.returncode == STOPPED[0]:
        raise KeyboardInterrupt
    raise RuntimeError(complaint or f"the run ended with the code {child.returncode}")


def _relay(child: subprocess.Popen[str]) -> str:
    """Print what the run says, with all its progress on one line. Its error is returned."""
    assert child.stdout
    covered = 0
    for line in map(str.rstrip, child.stdout):
        if line.startswith("error: "):
            return f"{line.removeprefix('error: ')}\n{child.stdout.read()}".rstrip()
        passing = _PROGRESS.match(line)
        print("\r" * bool(covered) + line.ljust(covered), end="" if passing else "\n", flush=True)
        covered = len(line) if passing else 0
    return ""


def _interrupt(child: subprocess.Popen[str]) -> None:
    """Ctrl-C and Jupyter's stop button reach the child too, so it may already be stopping."""
    with suppress(subprocess.TimeoutExpired):
        child.communicate(timeout=3)
        return
    child.send_signal(signal.SIGINT)
    child.communicate()


def _hint(complaint: str) -> str:
    """For a solver, learner or objective that exists only in this process."""
    from boundbench.learning.learners import FUNCTIONS
    from boundbench.problems.named import OBJECTIVES
    from boundbench.solvers.catalogue import SOLVERS

    unknown = re.findall(r"unknown \w[\w ]* '(\w+)'", complaint)
    here = any(name in names for name in unknown for names in (SOLVERS, FUNCTIONS, OBJECTIVES))
    return f". It is defined here, but {_OWN_PROCESSES}" if here else ""
