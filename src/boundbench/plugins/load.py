"""Run the files that a study lists under `plugins:`."""

import multiprocessing
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path

from boundbench.errors import InputError
from boundbench.plugins.faults import blame, mark
from boundbench.plugins.imports import adopt, allow_imports_from
from boundbench.plugins.registry import PENDING

ALL_EVENT = "boundbench.all_plugins"  # audited when the plugins that were asked for do not suffice
_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)


def load_plugins(paths: Iterable[Path | str], listed: Iterable[Path | str] = ()) -> None:
    """Load `paths`. The rest of `listed` wait until a name is asked for that these do not give."""
    wanted, every = ([Path(path).resolve() for path in group] for group in (paths, listed))
    allow_imports_from(path.parent for path in (*every, *wanted))
    started: set[Path] = set()

    def load(files: list[Path]) -> None:
        for path in files:
            if path not in started:
                started.add(path)
                _load(path)

    def load_the_rest() -> None:
        sys.audit(ALL_EVENT)
        load(every)

    PENDING[:] = [load_the_rest] if every else []
    try:
        load(wanted)
    except InputError:
        if set(every) <= set(wanted):
            raise
        started.clear()  # an earlier file may prepare the way, say by adding to sys.path
        PENDING.clear()
        load_the_rest()


@cache
def _load(path: Path) -> None:
    _fork_workers()
    mark({"loading": path.name})
    try:
        _run(path)
    except (Exception, SystemExit) as error:
        raise InputError(f"plugin {path.name} could not be loaded: {blame(error)}") from None
    mark(None)


def _fork_workers() -> None:
    """A fresh worker cannot import a plugin, and its pool would wait for ever."""
    if sys.platform == "linux":
        # Not `set_start_method`, which the plugin could then not call itself.
        default = vars(multiprocessing.context)["_default_context"]
        default._default_context = multiprocessing.get_context("fork")


def _run(path: Path) -> None:
    name = path.stem
    if getattr(sys.modules.get(name), "__file__", None) == str(path):
        return  # another plugin has imported it
    if _RELATIVE_IMPORT.search(path.read_bytes()) and (path.parent / "__init__.py").exists():
        _import_from_package(path)
        return
    if not name.isidentifier() or name in sys.modules or find_spec(name):
        name = f"plugin_{name.replace('.', '_')}"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    adopt(name, module := module_from_spec(spec), path.parent)
    try:
        loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise


def _import_from_package(path: Path) -> None:
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    allow_imports_from([root])
    name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    # As if the file had asked, since only a user's code finds what is beside it.
    exec(compile(f"__import__({name!r})", path, "exec"), {})
