"""Watch this process for all that its plugins read, look for and write.

Python's audit events tell of opened files and listed folders. A few functions that raise no event
are wrapped. What a server, a program or a compiled library reads cannot be seen, so its use is
recorded as untracked. None of this can be undone, so only a job's own process is watched.
"""

import _posixsubprocess
import os
import re
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from types import FrameType

from boundbench.errors import InputError
from boundbench.plugins.imports import SOURCE_EVENT, look_for
from boundbench.plugins.journal import Journal, spells_out
from boundbench.plugins.load import ALL_EVENT
from boundbench.plugins.native import TRANSPARENT, is_opaque, native_readers
from boundbench.plugins.owners import importer, is_users, module_of
from boundbench.plugins.uses import Use

_PROGRAMS = ("os.system", "os.exec", "os.posix_spawn", "subprocess.Popen")
_GO_BETWEENS = ("os", "posixpath", "collections.abc")
_SYSTEM = re.compile(r"/(proc|sys|dev(?!/shm))(/|$)")
_BOOKKEEPING = re.compile(r"numba\.|importlib[._]metadata|linecache|boundbench\.compiled")
# Set for each job by boundbench, Snakemake, Slurm or the shell, so the planner never sees them so.
_JOBS_OWN = re.compile(
    r"BOUNDBENCH_(PLAN|TEMPLATE)|SLURMD?_\w+|\w+_THREADS|TE?MP(DIR)?|(OLD)?PWD|SHLVL|_"
)


class Recorder:
    def __init__(self, journal: Journal, outputs: Iterable[Path]) -> None:
        self.journal, self.site = journal, journal.site
        forms = (os.path.abspath, os.path.realpath)
        self._outputs = tuple(f"{form(folder)}/" for folder in outputs for form in forms)
        self._roots = tuple(f"{form(self.site.study)}/" for form in forms)
        self._stems: set[str] = set()
        self._environment = dict(os.environ)
        self._thread = threading.local()
        self._failure: Exception | None = None
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.rename": self._rename,
            "os.remove": self._change,
            "os.mkdir": self._change,
            "os.rmdir": self._change,
            "os.truncate": self._change,
            **dict.fromkeys(_PROGRAMS, lambda *_: self._untracked("another program")),
            "sqlite3.connect": lambda *_: self.journal.note("untracked", ["sqlite3"]),
            "ctypes.dlopen": lambda *_: self._untracked("ctypes"),
            "ctypes.dlsym": lambda *_: self._untracked("ctypes"),
            "socket.connect": self._connect,
            SOURCE_EVENT: self._source,
            ALL_EVENT: lambda: self.journal.note("plugins"),
        }

    def start(self, settings: Iterable[str]) -> None:
        """`settings` are the strings in the job's part of the study, which may be paths."""
        for text in settings:
            self._setting(text)
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        for name in ("stat", "lstat", "access"):
            self._wrap(os, name, self._look)
        self._wrap(os.path, "getsize", lambda path: self._note("file", path))
        self._wrap(os.path, "expanduser", self._expand)
        self._wrap(_posixsubprocess, "fork_exec", self._spawn)
        self._wrap(type(os.environ), "__getitem__", self._variable)

    def finish(self, faulty: bool) -> list[Use]:
        if self._failure:  # a plugin caught it, and the journal has a gap
            raise self._failure
        with self._unwatched():
            for name, module in list(sys.modules.items()):
                self._module(name)
                file = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(file, str) and file.endswith(".so") and is_users(file):
                    self.journal.note("file", self.site.names(Path(file)))
                    self.journal.note("untracked", [name])
            if faulty:  # C code that is refused memory may fail in any way
                self.journal.note("limits")
            return self.journal.record()

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> None:
        """Record each import, and leave it to the other finders."""
        self._dispatch(self._import, name)
        if importer():
            for folder in filter(is_users, map(str, sys.path if path is None else path)):
                look_for(name.rpartition(".")[2], folder)

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        self._thread.busy = True
        try:
            yield
        finally:
            self._thread.busy = False

    def _dispatch(self, handler: Callable[..., None], *details: object, **named: object) -> None:
        if not getattr(self._thread, "busy", False):
            with self._unwatched():
                handler(*details, **named)

    def _audit(self, event: str, details: tuple[object, ...]) -> None:
        if event in self._handlers:
            self._dispatch(self._handlers[event], *details)

    def _wrap(self, owner: object, name: str, handler: Callable[..., None]) -> None:
        plain = getattr(owner, name)

        @wraps(plain)
        def wrapped(*details: object, **named: object) -> object:
            self._dispatch(handler, *details, **named)
            return plain(*details, **named)

        setattr(owner, name, wrapped)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if plain in able:
                able.add(wrapped)

    def _note(self, kind: str, given: object, wanted: bool = False) -> None:
        if not isinstance(given, str | bytes | os.PathLike) or "\0" in os.fsdecode(given):
            return
        path = Path(os.fsdecode(given))
        whole = os.path.abspath(path)
        if _SYSTEM.match(whole) or f"{whole}/".startswith(self._outputs) or not is_users(whole):
            return
        below = f"{whole.rstrip('/')}/"
        if kind == "exists" and any(own.startswith(below) for own in self._roots + self._outputs):
            return
        if wanted or _is_for_a_plugin(near=whole.startswith(self._roots)):
            if ".." in path.parts or not self.site.run.samefile("."):
                path = path.absolute().parent.resolve() / path.name
            try:
                self.journal.note(kind, self.site.names(path))
            except (OSError, MemoryError, InputError) as error:
                self._failure = error
                raise

    def _open(self, path: str | bytes | int, _mode: str | None, flags: int) -> None:
        if isinstance(path, str) and path.endswith(".nbi") and is_users(path):
            self._hide_compiled(path, flags)
        if flags & os.O_TRUNC or (flags & os.O_EXCL and not os.path.lexists(path)):
            self._note("made", path)
            return
        if flags & os.O_ACCMODE != os.O_WRONLY:
            self._note("file", path)
        if flags & os.O_ACCMODE != os.O_RDONLY:
            self._note("wrote", path)

    def _hide_compiled(self, path: str, flags: int) -> None:
        """Numba's cache of a user's function misses an edit to its callees and constants."""
        if not flags & os.O_CREAT and Path(path).name.partition(".")[0] in self._stems:
            raise FileNotFoundError(path)

    def _list(self, path: object) -> None:
        self._note("listing", "." if path is None else path)

    def _rename(self, old: object, new: object, *_: object) -> None:
        self._note("file", old)
        self._note("wrote", old)
        self._note("made", new)

    def _change(self, path: object, *_: object) -> None:
        self._note("wrote", path)

    def _look(
        self, path: object, *_: object, dir_fd: int | None = None, **_options: object
    ) -> None:
        if dir_fd is None:
            self._note("exists", path)

    def _untracked(self, reader: str) -> None:
        """A transparent package may use one for itself, say to count the cores."""
        for frame in _callers():
            if is_users(frame.f_code.co_filename):
                break
            package = module_of(frame).partition(".")[0]
            if package in TRANSPARENT and not module_of(frame).startswith(__package__):
                return
        self.journal.note("untracked", [reader])

    def _spawn(self, *_: object) -> None:
        """A worker of multiprocessing or joblib that is no fork has no recorder."""
        if module_of(next(_callers())) != "subprocess" and _is_for_a_plugin(near=False):
            self.journal.note("untracked", ["worker processes"])

    def _expand(self, path: str) -> None:
        """pandas hands paths to Arrow, which passes each through here on its way to C++."""
        if module_of(next(_callers())).startswith("pyarrow"):
            self._note("file", path := os.path.expanduser(path))
            for folder, _, files in os.walk(path):
                self._list(folder)
                for file in files:
                    self._note("file", os.path.join(folder, file))

    def _connect(self, connection: socket.socket, _address: object) -> None:
        if connection.family != socket.AF_UNIX and _is_for_a_plugin(near=True):
            self.journal.note("untracked", ["a server"])

    def _variable(self, environment: object, key: str) -> None:
        asker = next(f for f in _callers() if module_of(f) not in _GO_BETWEENS)
        if environment is os.environ and is_users(asker.f_code.co_filename):
            value = os.environ.get(key)
            if value == self._environment.get(key) and not _JOBS_OWN.fullmatch(key):
                self.journal.note("variable", [key])
                self._setting(value or "")

    def _setting(self, text: str) -> None:
        if spells_out(self.site, f"{text}/"):
            self.journal.note("location")

    def _import(self, name: str) -> None:
        self._module(name)
        if is_opaque(top := name.partition(".")[0]):
            self._untracked(top)

    def _module(self, name: str) -> None:
        top = name.partition(".")[0]
        if top not in sys.stdlib_module_names and not top.startswith(("boundbench", "__")):
            self.journal.note("module", [top])
        elif name == "concurrent.interpreters":  # a subinterpreter has no recorder
            self.journal.note("untracked", [name])

    def _source(self, file: str, source: bytes) -> None:
        self._note("file", file, wanted=True)
        self._stems.add(Path(file).stem)
        for reader in native_readers(source):
            self.journal.note("untracked", [reader])


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if module_of(frame) != __name__:
            yield frame
        frame = frame.f_back


def _is_for_a_plugin(near: bool) -> bool:
    """Not Python's search for modules, nor a library's own settings and caches."""
    for depth, frame in enumerate(_callers()):
        code = frame.f_code
        if is_users(code.co_filename):
            return True
        searching = depth == 0 and code.co_filename.startswith("<frozen importlib")
        searching = searching and module_of(frame.f_back or frame) != "pkgutil"  # reads data so
        starting = code.co_name == "<module>" and module_of(frame) != "__main__"
        if searching or _BOOKKEEPING.match(module_of(frame)) or (starting and not near):
            return False
    return True
