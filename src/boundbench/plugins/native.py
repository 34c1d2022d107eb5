"""Which code can open a file without Python knowing, as HDF5 and a user's own C do."""

import ast
import re
from functools import cache

from boundbench.plugins.uses import needs_compiled_code

# These open a user's files only through Python, apart from `_NATIVE_READERS`.
TRANSPARENT = {"boundbench", "numba", "numpy", "pandas", "scipy", "sklearn", "yaml"}
TRANSPARENT |= {"cvxpy", "jax", "jaxlib", "matplotlib", "PIL", "torch"}
TRANSPARENT |= {"joblib", "markupsafe", "platform", "psutil", "threadpoolctl"}
# `linecache` is Python, but its reads are taken for a traceback's.
_NATIVE_READERS = re.compile(
    r"\b(mmread|mminfo|read_hdf|HDFStore|read_spss|read_sql\w*|jit\.load|torch\.from_file"
    r"|load_library|cpp_extension|linecache|(?<=[.'])GUROBI|(?<=[.'])IPOPT)\b"
)
_STANDARD = {"_dbm", "_gdbm"}  # the others raise an audit event


@cache
def is_opaque(module: str) -> bool:
    """Whether this top-level module may open files that Python does not report."""
    return module in _STANDARD or needs_compiled_code(module, but=TRANSPARENT)


def native_readers(source: bytes) -> list[str]:
    """The opaque modules that this code imports, and the functions like them that it names."""
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:  # which its import is about to raise
        return []
    modules, code = [], ast.unparse(tree)  # with no comments
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(str(name), level=0):
                modules.append(name)
    imported = filter(is_opaque, {name.partition(".")[0] for name in modules})
    return [*imported, *_NATIVE_READERS.findall(code)]
