"""Bit operations for compiled code.

Everything is `int64`, because Numba turns `uint64` mixed with a literal into a float.
"""

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.extending import intrinsic

from kibitz.kit.search.jit import helper


def signed(bits: int) -> int:
    """Converts an unsigned integer of up to 64 bits to the signed `int64` with the same bits."""
    return bits - (bits >> 63 << 64)


def _popcount(_context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


def _lowest(_context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), build


def _shift_down(_context: Any, bits: Any, by: Any) -> Any:
    return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: builder.lshr(*args)


def _swap_bytes(_context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.bswap(args[0])


popcount = cast(Callable[[int], int], intrinsic(_popcount))
lowest = cast(Callable[[int], int], intrinsic(_lowest))
"""The index of the lowest set bit, or 64 if there is none."""
shift_down = cast(Callable[[int, int], int], intrinsic(_shift_down))
"""Shifts right and fills with zeros. Numba's own `>>` fills with copies of the sign bit."""
swap_bytes = cast(Callable[[int], int], intrinsic(_swap_bytes))

_FIRST, _SECOND = signed(0xBF58476D1CE4E5B9), signed(0x94D049BB133111EB)


@helper
def mix(bits: int) -> int:
    """Hashes 64 bits with SplitMix64's finaliser.

    Different inputs always give different results, which may be negative.
    """
    bits = (bits ^ shift_down(bits, 30)) * _FIRST
    bits = (bits ^ shift_down(bits, 27)) * _SECOND
    return bits ^ shift_down(bits, 31)
