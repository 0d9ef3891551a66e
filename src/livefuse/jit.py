"""How hot loops are compiled, and the few machine instructions that Numba does not offer.

A `Lanes` value is an LLVM vector of float32. LLVM maps it to whatever registers the processor has, so a kernel can keep
its running sums out of memory and stay portable.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding, ir
from numba.core import cgutils, event, types
from numba.extending import intrinsic, models, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

REGISTER = 16 if binding.get_host_cpu_features().get("avx512f") else 8  # lanes; this affects speed, never a result
_HELPER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _FirstRun(event.Listener):  # type: ignore[misc]
    """Says why a first run is slow."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            logging.getLogger(__name__).info("Compiling kernels for this machine. Later runs start at once.")
        self.said = True

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _FirstRun())


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and run without the GIL. NaN keeps its meaning: there is no fast-math."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. Leaving out its Python entry point shortens the first run."""
    return cast(Function, numba.njit(**_HELPER)(function))


def finite_helper(function: Function) -> Function:
    """The same for arithmetic that never meets NaN or infinity, whose comparisons the compiler can then vectorise.

    It may not reorder sums: freshly compiled code would then round differently from the copy in the cache.
    """
    return cast(Function, numba.njit(**_HELPER, fastmath={"nnan", "ninf", "nsz"})(function))


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        self.vector = ir.VectorType(ir.FloatType(), width)
        super().__init__(name=f"Lanes({width})")


register_model(Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.vector))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(typer))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, lanes: Lanes) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), lanes.vector.as_pointer())


@_instruction
def zeros(_: Any, width: Any) -> Any:
    """`width` lanes of 0. The width must be a constant."""
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda *_: ir.Constant(lanes.vector, None)


@_instruction
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """`array.flat[offset : offset + width]` of a contiguous float32 array, without a bounds check."""
    lanes = Lanes(width.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], lanes), align=4)

    return lanes(array, types.intp, width), emit


@_instruction
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values[0], values[1], lanes), align=4)

    return types.void(array, types.intp, lanes), emit


@_instruction
def add(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, values: builder.fadd(*values)


@_instruction
def subtract(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, values: builder.fsub(*values)


@_instruction
def multiply_add(_: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """`total + lanes * factor` for a scalar factor, in one instruction where the processor has it."""
    vector = lanes.vector

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(vector, None), values[2], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), lanes.width), None))
        name = f"llvm.fmuladd.v{lanes.width}f32"
        fused = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * 3), name)
        return builder.call(fused, [values[1], spread, values[0]])

    return total(total, lanes, types.float32), emit


@_instruction
def above_zero(_: Any, lanes: Any) -> Any:
    """1 in the lanes that are positive, and 0 in the rest."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        zero, one = ir.Constant(lanes.vector, None), ir.Constant(lanes.vector, [1.0] * lanes.width)
        return builder.select(builder.fcmp_ordered(">", values[0], zero), one, zero)

    return lanes(lanes), emit


@_instruction
def count_bits(_: Any, word: Any) -> Any:
    """The number of bits that are set in a 64-bit word."""
    return types.int64(types.uint64), lambda _context, builder, _signature, values: builder.ctpop(values[0])
