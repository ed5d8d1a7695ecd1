"""What the hottest loops need beyond plain numba."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

# For loops that allocate nothing. Counting references to their arrays would take more time than their work.
tight_loop = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False)
# Kernels widen integers with this, since numba's int() keeps their width and mypy does not take np.int64 for an int.
int64: Any = np.int64
# Numba widens every result to 64 bits. Narrowing it again doubles the lanes of a vector.
uint32: Any = np.uint32


@intrinsic
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` of a contiguous 1-D array. An index out of range is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_in_all_caches, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_in_all_caches, is_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def leading_zeros(_typing_context: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.false_bit)

    return word(word), generate


@intrinsic
def reverse_bits(_typing_context: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitreverse(arguments[0])

    return word(word), generate


@intrinsic
def shift_pair(_typing_context: Any, high: Any, low: Any, bits: Any) -> Any:
    """The low word, after two words side by side are shifted down."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = arguments[0].type
        return builder.call(
            builder.module.declare_intrinsic("llvm.fshr", [word], ir.FunctionType(word, [word] * 3)), arguments
        )

    return low(low, low, low), generate


@intrinsic
def add_where(_typing_context: Any, totals: Any, start: Any, bits: Any, amount: Any) -> Any:
    """Add `amount` to those of the 64 bytes from `totals[start]` whose bit is set, as one vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        totals, start, bits, amount = arguments
        vector, data = (
            ir.VectorType(amount.type, 64),
            context.make_array(signature.args[0])(context, builder, totals).data,
        )
        address = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
        first = builder.insert_element(vector(None), amount, cgutils.int32_t(0))
        amounts = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 64)(None))
        chosen = builder.select(builder.bitcast(bits, ir.VectorType(cgutils.bool_t, 64)), amounts, vector(None))
        builder.store(builder.add(builder.load(address, align=1), chosen), address, align=1)
        return context.get_dummy_value()

    return types.void(totals, types.int64, types.uint64, types.uint8), generate
