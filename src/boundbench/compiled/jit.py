"""How code is compiled with Numba.

Kernels take named tuples with ordinary methods: rows, oracles, and the compiled forms of losses,
penalties and domains. `expose` makes those methods callable there, dispatched by type and inlined.
"""

from annotationlib import Format, get_annotations
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, overload_method, register_jitable

from boundbench.compiled.cache import disk_cache
from boundbench.signatures import signature

# Full fastmath would assume away the NaN and infinity that the premise checks look for.
OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
# Counting references to a part's arrays costs more than a step, so inlined code cannot allocate.
INLINED = {**OPTIONS, "forceinline": True, "_nrt": False}
_CALLBACKS: dict[Any, Any] = {}  # their machine code lives only as long as they do


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call and keep on disk.

    It may call into its own folder, problems/, this one, and those named in `calls_into`.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    options.setdefault("nogil", True)
    others = options.pop("calls_into", ())
    dispatcher: Any = numba.njit(**OPTIONS | options)(function)
    dispatcher._cache = disk_cache(function, *others)
    return dispatcher


def inline(function: Callable[..., Any]) -> Any:
    """A plain function that kernels may also call. It must not allocate."""
    return register_jitable(**INLINED)(function)


def exact(function: Callable[..., Any]) -> Any:
    """Like `inline`, but its arithmetic is never reordered, even inside a kernel that allows it."""
    return register_jitable(fastmath=False, forceinline=True)(function)


def bind(compiled: Any, *first: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """A kernel with its first arguments fixed. The rest must have the types of those in `then`.

    Numba then works out the types once, which takes longer than a small kernel runs.
    """
    return partial(compiled.compile(tuple(map(numba.typeof, (*first, *then)))), *first)


def expose(*names: str) -> None:
    """Let kernels call the methods of these names. Methods of one name take the same arguments."""
    for name in names:
        options: dict[str, Any] = {"strict": False, "jit_options": INLINED}
        overload_method(types.BaseNamedTuple, name, **options)(_method_finder(name))


def _method_finder(name: str) -> Any:
    def find(self: Any, *args: Any) -> Any:
        owner = getattr(self.instance_class, "methods", self.instance_class)
        if method := owner.__module__.startswith("boundbench.") and getattr(owner, name, None):
            find.__signature__ = signature(method)  # type: ignore[attr-defined]
        return method or None

    return find


def function_address(function: Any, *like: Any) -> int:
    """Compile a function of arguments like these to a number, for `call_address`.

    A kernel that takes an address is compiled once, whichever functions it is given later.
    """
    if function not in _CALLBACKS:
        # Numba evaluates annotations, which may name types that only a type checker imports.
        function.__annotations__ = get_annotations(function, format=Format.FORWARDREF)
        arguments = tuple(map(numba.typeof, like))
        callback: Any = CFunc(function, (arguments, types.float64), {}, dict(OPTIONS))
        if function.__module__.startswith("boundbench."):
            callback._cache = disk_cache(function)
        callback.compile()
        _CALLBACKS[function] = callback
    return _CALLBACKS[function].address


def _call_address(_context: Any, address: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(ir.DoubleType(), [argument.type for argument in args[1:]])
        return builder.call(builder.inttoptr(args[0], shape.as_pointer()), args[1:])

    return types.float64(address, first, second), generate


def _fma(_context: Any, a: Any, b: Any, c: Any) -> Any:
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda _context, builder, _signature, args: builder.fma(*args)


def _unowned(_context: Any, kind: Any) -> Any:
    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        members: Any = kind if isinstance(kind, types.BaseTuple) else ()
        for place, member in enumerate(members):
            part = strip(context, builder, member, builder.extract_value(value, place))
            value = builder.insert_value(value, part, place)
        return value

    return kind(kind), lambda context, builder, _, args: strip(context, builder, kind, args[0])


# A tuple whose arrays count no references, which halves a small step. Python must keep them alive.
unowned: Any = intrinsic(_unowned)
call_address: Any = intrinsic(_call_address)
# Runs Python's signal handlers, and is not 0 after Ctrl-C. The caller must hold the GIL.
check_signals: Any = types.ExternalFunction("PyErr_CheckSignals", types.int32())
fma: Any = intrinsic(_fma)  # a·b + c, rounded once
