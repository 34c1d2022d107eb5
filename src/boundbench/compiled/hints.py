"""Hints to the compiler and the processor. They change no result, and do nothing uncompiled."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def prefetch(array: Any, index: Any) -> None:
    """Start loading element `index` of a contiguous array. It need not exist."""


def rarely(condition: Any) -> Any:
    """The condition; registers are kept for the code that runs when it is false."""
    return condition


def hidden(counter: Any) -> Any:
    """The counter of a loop that must not be unrolled or vectorised: both slow a short loop."""
    return counter


def borrow(part: Any) -> Any:
    """A named tuple, with its one record of `states`, if it has any, copied to the stack.

    No array can overlap that copy, so its fields stay in registers until `give_back`.
    """
    return part


def give_back(borrowed: Any, part: Any) -> None:
    pass


type_callable(prefetch)(lambda _context: lambda array, index: types.none)
type_callable(rarely)(lambda _context: lambda condition: types.boolean)
type_callable(hidden)(lambda _context: lambda counter: counter)
type_callable(borrow)(lambda _context: lambda part: part)
type_callable(give_back)(lambda _context: lambda borrowed, part: types.none)


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
    word = ir.IntType(32)
    shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
    builder.call(hint, [address, word(0), word(3), word(1)])  # read, keep close, data
    return context.get_dummy_value()


@lower_builtin(rarely, types.Boolean)
def _rarely(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bit = args[0].type
    hint = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(hint, [args[0], bit(0)])


@lower_builtin(hidden, types.Integer)
def _hidden(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    shape = ir.FunctionType(args[0].type, [args[0].type])
    return builder.asm(shape, "", "=r,0", args, side_effect=False)  # no instruction at all


@lower_builtin(borrow, types.BaseNamedTuple)
def _borrow(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    if "states" not in kind.fields:
        return args[0]
    states = _states(context, builder, kind, args[0])
    copy = cgutils.alloca_once(builder, states.data.type.pointee)
    copy.align = 8
    _copy(context, builder, kind, states.data, copy)
    states.data = copy
    return builder.insert_value(args[0], states._getvalue(), kind.fields.index("states"))


@lower_builtin(give_back, types.BaseNamedTuple, types.BaseNamedTuple)
def _give_back(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    if "states" in kind.fields:
        _copy(context, builder, kind, *(_states(context, builder, kind, a).data for a in args))
    return context.get_dummy_value()


def _states(context: Any, builder: Any, kind: Any, part: Any) -> Any:
    place = kind.fields.index("states")
    return context.make_array(kind[place])(context, builder, builder.extract_value(part, place))


def _copy(context: Any, builder: Any, kind: Any, source: Any, target: Any) -> None:
    """Field by field: copied as bytes, LLVM would keep the fields as bytes."""
    record = kind[kind.fields.index("states")].dtype
    for name, member in record.members:
        field = record.offset(name), context.get_data_type(member)
        value = builder.load(cgutils.get_record_member(builder, source, *field))
        builder.store(value, cgutils.get_record_member(builder, target, *field))
