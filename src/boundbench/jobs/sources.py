"""Which code and which libraries a stage's numbers depend on."""

import platform
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from boundbench.hashing import PACKAGE, code_digest, digest

_NUMERICAL = [
    "clarabel",
    "cvxpy",
    "highspy",
    "llvmlite",
    "numba",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
]
_OTHERS = ["boundbench", "jinja2", "matplotlib", "pydantic", "snakemake", "typst"]
_IMPORT = re.compile(r"(?:from|import) boundbench([\w.]*)(?: import (\([^)]*\)|.*))?")


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in sorted(_NUMERICAL + _OTHERS)}
    return {"python": platform.python_version(), **libraries}


@cache
def stage_digest(kind: str, with_plugins: bool) -> str:
    numerical = [versions()[name] for name in ("python", *_NUMERICAL)]
    files = [path.relative_to(PACKAGE).as_posix() for path in stage_files(kind, with_plugins)]
    return digest(numerical, code_digest(*files))


def stage_files(kind: str, with_plugins: bool) -> set[Path]:
    """The stage's module and all that it imports. A plugin may call the whole public API."""
    waiting = [PACKAGE / "jobs" / "stages" / f"{kind}.py"]
    if with_plugins:
        waiting += (PACKAGE / "api").glob("*.py")
    found = set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imports(path)
    return found


@cache
def _imports(path: Path) -> list[Path]:
    text = path.read_text(encoding="utf-8")
    # A module that imports by a computed name is taken to use its whole folder.
    paths = list(path.parent.rglob("*.py")) if "import_module(" in text else []
    for module, names in _IMPORT.findall(text):
        parent = PACKAGE.joinpath(*module.split("."))
        paths += [parent / f"{name}.py" for name in re.findall(r"\w+", names)]
        paths += [parent.with_suffix(".py")]
    return [path for path in paths if path.is_file()]
