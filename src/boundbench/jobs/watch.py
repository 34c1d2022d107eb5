"""Run a job's plugins in a process of their own, so that their crash is a result like any other."""

import atexit
import faulthandler
import gc
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from boundbench.errors import MACHINE_WORDS, InputError
from boundbench.jobs.failures import ending
from boundbench.jobs.handover import FRESH_PROCESS
from boundbench.jobs.outcome import CRASH
from boundbench.jobs.outputs import scratch
from boundbench.jobs.privacy import protect_from
from boundbench.jobs.process import end_with
from boundbench.jobs.task import Task
from boundbench.jobs.used import site_of
from boundbench.plugins.faults import Crash, CrashLog, mark, place
from boundbench.plugins.journal import Journal
from boundbench.plugins.recorder import Recorder
from boundbench.plugins.uses import Use

# Any other signal comes from outside. So does SIGBUS, when a mapped file's disk fails.
_OWN_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)
_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_MARKS, _STACK, _JOURNAL, _CRASH = "marks", "stack", "journal", "crash"
_ENDED = "ended"
_LAST_CHARACTERS = 1000


def watch(task: Task, plan_file: str) -> int:
    """Have the job done by a child, and return its exit code."""
    lifeline, _held = os.pipe()  # nobody writes; it closes when this process ends
    with scratch(task.plan.folder(task.job.kind)) as folder:
        command = [*FRESH_PROCESS, plan_file, task.job.id, str(folder.absolute()), str(lifeline)]
        for _ in range(2):
            for name in (_MARKS, _STACK):
                (folder / name).write_bytes(b"")
            code = subprocess.run(command, pass_fds=[lifeline], check=False).returncode
            if task.plan.is_done(task.job):
                return 0
            if not (crash := _crash(task, folder, code)):
                return 128 - code if code < 0 else code or CRASH
            if isinstance(crash.during, dict):
                name = crash.during["loading"]
                raise InputError(f"plugin {name} could not be loaded: it {crash.how}")
            (folder / _CRASH).write_text(json.dumps(crash), encoding="utf-8")
    print("it crashed again without calling its plugin; see the stack above")
    return CRASH


def _crash(task: Task, folder: Path, code: int) -> Crash | None:
    """None if Python itself ended the process, or the machine did."""
    marks = (folder / _MARKS).read_text(encoding="utf-8").partition("\n")[0]
    if code < 0 and -code not in _OWN_SIGNALS:
        print(f"it was stopped from outside: {signal.strsignal(-code)}")
        return None
    if not marks or (during := json.loads(marks)) == _ENDED:
        return None
    if MACHINE_WORDS.search(ending(task.plan.log(task.job.id))[-_LAST_CHARACTERS:]):
        return None  # C code aborts when it is refused memory
    stack = (folder / _STACK).read_text(encoding="unicode_escape")
    print(stack, file=sys.stderr, flush=True)
    frames = _FRAME.findall(stack.rpartition("Current thread")[2].partition("\n\n")[0])
    how = f"crashed with {signal.Signals(-code).name}" if code < 0 else f"called exit({code})"
    return Crash(how + place((file, int(line)) for file, line in reversed(frames)), during)


@contextmanager
def watched(
    task: Task, folder: Path, lifeline: int
) -> Iterator[tuple[Task, Callable[[], list[Use]]]]:
    """In the child: give the task, and a function that says what its plugins have used."""
    end_with(lifeline)
    _keep_the_stack(os.open(folder / _STACK, os.O_WRONLY))
    atexit.register(gc.unfreeze)  # the last collection closes the files that plugins left open
    crash = None
    if (folder / _CRASH).exists():
        crash = Crash(*json.loads((folder / _CRASH).read_text(encoding="utf-8")))
    plan, job = task.plan, task.job
    journal = Journal(folder / _JOURNAL, site_of(plan, plan.plugins), partial(protect_from, plan))
    own = [plan.results / "jobs", plan.results / "logs", Path(".snakemake")]
    recorder = Recorder(journal, own)
    recorder.start(_strings(job.spec))
    CrashLog.marks = os.open(folder / _MARKS, os.O_WRONLY)
    mark(None)
    try:
        yield Task(plan, job, crash), lambda: recorder.finish(bool(crash or CrashLog.faults))
    finally:
        mark(_ENDED)


def _keep_the_stack(file: int) -> None:
    faulthandler.enable(file, c_stack=False)
    plain_exit, own = os._exit, os.getpid()

    def exit_with_stack(status: int) -> NoReturn:
        if os.getpid() == own:
            faulthandler.dump_traceback(file)
        plain_exit(status)

    os._exit = exit_with_stack


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
