"""`compile=True`: run a method's own source through Numba."""

import ast
import ctypes
import inspect
import linecache
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from boundbench.compiled.jit import OPTIONS, kernel
from boundbench.errors import InputError
from boundbench.signatures import signature
from boundbench.solvers.jit import view
from boundbench.solvers.jit.rows import as_model
from boundbench.solvers.oracles import Oracle, Stream, whole_problem
from boundbench.solvers.trace import Tracer

Method = Callable[..., object]

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double, ctypes.c_double)
_PREAMBLE = ("Failed in", "- Resolution failure")
_ADVICE = "Start a sum as an array, not as 0; give helpers @numba.njit; or drop compile=True"


class _Compiled(NamedTuple):
    function: Callable[..., ArrayLike | None]
    asks: list[str]  # the attributes of the problem that it or its helpers name


def run_compiled(
    method: Method,
    oracle: Oracle,
    steps: int,
    rng: np.random.Generator,
    params: dict[str, object],
    tracer: Tracer,
    last: float,
) -> tuple[ArrayLike | None, int]:
    """The method's output, and how often it yielded. It is stopped at yield number `last`."""
    function, asks = _compiled(method)
    for name in asks:
        getattr(oracle, name)  # refuses what it did not declare
    problem, tallies = whole_problem(oracle), np.zeros(view.TALLIES)
    tallies[[view.DUE, view.BUDGET, view.LAST, view.LATEST]] = tracer.due, tracer.budget, last, -1
    output, total = np.zeros_like(oracle.start), np.zeros_like(oracle.start)

    def read_tallies() -> None:
        oracle.calls, oracle.value_calls, oracle.rows_read = map(int, tallies[: view.PAID])
        oracle.steepest = float(tallies[view.STEEPEST])
        if isinstance(oracle, Stream):
            oracle.paid, oracle._total[:] = float(tallies[view.PAID]), total

    @_CALLBACK
    def report(*_: float) -> float:
        read_tallies()
        tracer.record(int(tallies[view.YIELDS]), output)
        return tracer.due

    public = (
        oracle.start,
        oracle.constants,
        problem.objective.size,
        getattr(oracle, "optimum", math.nan),
    )
    parts = (
        as_model(problem.objective, oracle._penalty),
        oracle._rough.compiled,
        problem.domain.compiled,
    )
    buffers = output.size, tallies, output, total, ctypes.cast(report, ctypes.c_void_p).value
    fields = *public, *parts, steps if oracle.online else 0, *buffers
    returned = None
    try:
        returned = function(view.make_view(fields), steps, rng, **params)
    except view.StopError:
        tracer.stopped = bool(tallies[view.YIELDS] < last)
    except view.SignalError:  # compiled code cannot raise this itself
        raise KeyboardInterrupt from None
    except view.RoundRefusedError:
        assert isinstance(oracle, Stream)
        read_tallies()
        oracle._refuse_round()
    except numba.NumbaError as error:
        raise InputError(_explain(method, error)) from None
    read_tallies()
    yields = int(tallies[view.YIELDS])
    return (output if returned is None and yields else returned), yields


class _ForNumba(ast.NodeTransformer):
    def __init__(self, problem: str, rng: str) -> None:
        self.problem, self.integers = ast.Name(problem, ast.Load()), f"{rng}.integers"

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Numba's `rng.integers` needs both ends of the range."""
        ends = len(node.args) + sum(key.arg == "high" for key in node.keywords)
        if ast.unparse(node.func) == self.integers and len(node.args) == ends == 1:
            node.args.insert(0, ast.Constant(0))
        return self.generic_visit(node)

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        """Numba's generators leak what they yield, so `yield w` becomes a call of the view."""
        self.generic_visit(node)
        yielded = ast.Attribute(self.problem, "_yielded", ast.Load())
        return ast.copy_location(ast.Call(yielded, [node.value or ast.Constant(None)], []), node)


@cache
def _compiled(method: Method) -> _Compiled:
    definition, names = _source(method)
    problem, _, rng, *_ = signature(method).parameters
    # Decorators, defaults and annotations were worked out when the method was defined.
    definition.decorator_list, definition.returns, definition.args.defaults = [], None, []
    for argument in definition.args.args:
        argument.annotation = None
    tree = ast.Module([_ForNumba(problem, rng).visit(definition)], [])
    exec(compile(ast.fix_missing_locations(tree), method.__code__.co_filename, "exec"), names)
    function, asks = names[definition.name], list(_asks(method, problem, set()))
    if method.__module__.startswith("boundbench."):
        return _Compiled(kernel(function, nogil=False, calls_into=["solvers/jit"]), asks)
    return _Compiled(numba.njit(function, boundscheck=True, **OPTIONS), asks)


def _source(function: Method) -> tuple[ast.FunctionDef, dict[str, Any]]:
    """Its definition, and the names that it can see."""
    try:
        lines, first = inspect.getsourcelines(function)
    except OSError:
        raise InputError(f"compile=True needs {function.__name__} to be saved in a file") from None
    (definition,) = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body
    if not isinstance(definition, ast.FunctionDef):
        raise InputError("compile=True needs a function that is written with def")
    return definition, {**function.__globals__, **inspect.getclosurevars(function).nonlocals}


def _asks(function: Method, problem: str, seen: set[tuple[Method, str]]) -> Iterator[str]:
    """The attributes of its parameter `problem` that it names, or a helper to which it is passed.

    The view has the methods of every oracle, so only this keeps a method to what it declared.
    """
    seen.add((function, problem))
    definition, names = _source(function)
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == problem:
            yield node.attr
        elif isinstance(node, ast.Call):
            first, *rest = ast.unparse(node.func).split(".")
            called: Any = reduce(
                lambda owner, name: getattr(owner, name, None), rest, names.get(first)
            )
            if is_jitted(called):
                helper = inspect.unwrap(called)
                given = [*zip(signature(helper).parameters, node.args, strict=False)]
                for name, value in given + [(key.arg or "", key.value) for key in node.keywords]:
                    if ast.unparse(value) == problem and (helper, name) not in seen:
                        yield from _asks(helper, name, seen)


def _explain(method: Method, error: Exception) -> str:
    path, text = method.__code__.co_filename, re.sub(r"\x1b\[\d*m", "", str(error))
    file = Path(path).name
    found = re.search(rf'{re.escape(file)}(?:", line | \()(\d+)', text)
    line = int(found[1]) if found else method.__code__.co_firstlineno
    cause = next(each for each in text.splitlines() if each and not each.startswith(_PREAMBLE))
    cause = re.sub(r"Function\(<(?:built-in )?function (\w+).*", r"\1 for these arguments", cause)
    source = linecache.getline(path, line).strip()
    return f"Numba cannot compile {file}, line {line}: `{source}`. {cause[:120]}. {_ADVICE}"
