"""Which code can open a file without Python knowing, as HDF5 and a user's own C do."""

import ast
import re
from contextlib import suppress

from boundbench.plugins.uses import is_compiled

# Compiled packages that open a user's files only through Python, apart from `_NATIVE_READERS`.
TRANSPARENT = {"boundbench", "numba", "numpy", "pandas", "scipy", "sklearn", "yaml"}
TRANSPARENT |= {"cvxpy", "jax", "jaxlib", "matplotlib", "PIL", "torch"}
# `linecache` is Python, but its reads are taken for a traceback's.
_NATIVE_READERS = re.compile(
    rb"\b(mmread|mminfo|read_hdf|HDFStore|read_spss|jit\.load|from_file|load_library"
    rb"|cpp_extension|GUROBI|IPOPT|linecache)\b"
)
_STANDARD = {"_dbm", "_gdbm"}  # the others raise an audit event


def is_opaque(module: str) -> bool:
    """Whether this top-level module may open files that Python does not report."""
    return module in _STANDARD or (module not in TRANSPARENT and is_compiled(module))


def native_readers(source: bytes) -> list[str]:
    """The opaque modules that this code imports, and the functions like them that it names."""
    modules = []
    with suppress(SyntaxError, ValueError):  # which its import is about to raise
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names):
                    modules += [alias.name for alias in names]
                case ast.ImportFrom(str(name), level=0):
                    modules.append(name)
    imported = filter(is_opaque, {name.partition(".")[0] for name in modules})
    return [*imported, *map(bytes.decode, _NATIVE_READERS.findall(source))]
