"""A few numbers that a kernel adds and multiplies at once.

LLVM vectorises a long loop by itself, but ends it number by number, and a short row is mostly end.
Uncompiled, a pack is a NumPy array: the plain functions say what their compiled forms do.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from boundbench.signatures import signature

_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = get_host_cpu_features() if _ASKED is None else _ASKED
PACK = np.uint64(8 if "+avx512f" in _FEATURES else 4)  # a wider one would run out of registers


def broadcast(number: float) -> Any:
    return np.full(PACK, number)


def load(array: Any, start: Any, count: Any) -> Any:
    """Up to `count` numbers of a contiguous array, then zeros. Nothing beyond them is read."""
    pack = broadcast(0.0)
    pack[:count] = array[start : start + min(count, PACK)]
    return pack


def gather(array: Any, places: Any, start: Any) -> Any:
    """The numbers at a whole pack of unsigned `places`."""
    return array[places[start : start + PACK]]


def store(array: Any, start: Any, count: Any, pack: Any) -> None:
    array[start : start + min(count, PACK)] = pack[:count]


def pack_sum(pack: Any) -> float:
    return pack.sum()


def add_bits(one: Any, other: Any) -> Any:
    """Add the packs as if they held integers. That loses no bit, however unequal they are."""
    return (one.view(np.uint64) + other.view(np.uint64)).view(np.float64)


class _Pack(types.Type):
    pass


_SIZE, _WORD, _LONG = int(PACK), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.DoubleType(), _SIZE)
_PACK = _Pack("pack")
register_model(_Pack)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _compiles(function: Any, result: Any, *kinds: Any) -> Any:
    """Register the decorated generator of LLVM code for `function` on arguments of these kinds."""

    def typer(*given: Any) -> Any:
        arrays = [kind for kind in given if isinstance(kind, types.Array)]
        numbers = all(array.dtype == types.float64 for array in arrays[:1])
        plain = numbers and all(array.layout == "C" for array in arrays)
        return result if plain and all(map(isinstance, given, kinds, strict=False)) else None

    typer.__signature__ = signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda _context: typer)
    return lower_builtin(function, *kinds)


def _repeat(builder: Any, value: Any) -> Any:
    blank = ir.VectorType(value.type, _SIZE)(ir.Undefined)
    first = builder.insert_element(blank, value, _WORD(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_WORD, _SIZE)(None))


def _call(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args, **flags)


def _window(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any, Any]:
    """An address, whether a whole pack lies there, and the mask of its numbers if not.

    Not every processor has masked loads and stores, so whole packs do without.
    """
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())
    places = ir.VectorType(_LONG, _SIZE)(list(range(_SIZE)))
    mask = builder.icmp_signed("<", places, _repeat(builder, args[2]))
    return address, builder.icmp_signed(">=", args[2], _LONG(_SIZE)), mask


@_compiles(broadcast, _PACK, types.Float)
def _broadcast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _repeat(builder, args[0])


@_compiles(load, _PACK, types.Array, types.Integer, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, is_whole, mask = _window(context, builder, signature, args)
    pack = cgutils.alloca_once(builder, _VECTOR)
    with builder.if_else(is_whole) as (whole, part):
        with whole:
            builder.store(builder.load(address, align=8), pack)
        with part:
            masked = address, _WORD(8), mask, _VECTOR(None)
            builder.store(_call(builder, "llvm.masked.load.v8f64.p0", _VECTOR, *masked), pack)
    return builder.load(pack)


@_compiles(gather, _PACK, types.Array, types.Array, types.Integer)
def _gather(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Number by number: the processor's own instruction for this is slower."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    places = context.make_array(signature.args[1])(context, builder, args[1])
    pack = _VECTOR(ir.Undefined)
    for lane in map(_LONG, range(_SIZE)):
        place = builder.load(builder.gep(places.data, [builder.add(args[2], lane)]))
        number = builder.load(builder.gep(array.data, [builder.zext(place, _LONG)]))
        pack = builder.insert_element(pack, number, lane)
    return pack


@_compiles(store, types.none, types.Array, types.Integer, types.Integer, _Pack)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, is_whole, mask = _window(context, builder, signature, args)
    with builder.if_else(is_whole) as (whole, part):
        with whole:
            builder.store(args[3], address, align=8)
        with part:
            masked = args[3], address, _WORD(8), mask
            _call(builder, "llvm.masked.store.v8f64.p0", ir.VoidType(), *masked)
    return context.get_dummy_value()


@_compiles(pack_sum, types.float64, _Pack)
def _pack_sum(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    zero, name = ir.DoubleType()(-0.0), "llvm.vector.reduce.fadd.v8f64"
    return _call(builder, name, zero.type, zero, args[0], fastmath=["reassoc"])


@_compiles(add_bits, _PACK, _Pack, _Pack)
def _add_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    integers = (builder.bitcast(pack, ir.VectorType(_LONG, _SIZE)) for pack in args)
    return builder.bitcast(builder.add(*integers), _VECTOR)


@_compiles(operator.add, _PACK, _Pack, _Pack)
def _add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fadd(*args, flags=["contract"])


@_compiles(operator.mul, _PACK, _Pack, _Pack)
def _multiply(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fmul(*args, flags=["contract"])
